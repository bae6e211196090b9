package executa

import (
	"cmp"
	"strings"
)

// Session is a conversation with Anna's agent, which can use the user's own tools.
// Sessions need [LLMSample] and [LLMAgentAuto].
type Session struct {
	ID    string `json:"app_session_uuid"`
	Label string `json:"label"`
	// GrantedTools are those that a new session may use; * stands for all of the user's.
	GrantedTools []string `json:"granted_tools"`
	ctx          *Context
}

// SessionOptions are the options of [Context.CreateSession].
type SessionOptions struct {
	Label      string `json:"label,omitempty"`
	System     string `json:"system_prompt,omitempty"` // Instructions for every run.
	TTLSeconds int    `json:"ttl_seconds,omitempty"`
}

// CreateSession starts an agent session. options may be nil.
func (c *Context) CreateSession(options *SessionOptions) (Session, error) {
	session, err := ask[Session](c, "agent/session.create", options, object{"kind": "agent", "agent_submode": "auto"})
	session.ctx = c
	return session, err
}

// ListSessionsOptions are the options of [Context.ListSessions].
type ListSessionsOptions struct {
	IncludeExpired bool `json:"include_expired,omitempty"`
	Limit          int  `json:"limit,omitempty"`
}

// ListSessions returns the user's sessions with this Executa or, inside an App, with
// any part of that App. options may be nil.
func (c *Context) ListSessions(options *ListSessionsOptions) ([]Session, error) {
	reply, err := ask[struct{ Sessions []Session }](c, "agent/session.list", options)
	for i := range reply.Sessions {
		reply.Sessions[i].ctx = c
	}
	return reply.Sessions, err
}

// Session returns a session from an earlier call. If the Agent has restarted since, refresh it first.
func (c *Context) Session(id string) Session {
	return Session{ID: id, ctx: c}
}

// RunOptions are the options of [Session.Run].
type RunOptions struct {
	System         string `json:"systemPrompt,omitempty"`    // Instructions for this run alone.
	RunID          string `json:"run_id,omitempty"`          // An id of your own, by which to cancel the run.
	RecursionLimit int    `json:"recursion_limit,omitempty"` // The most steps that the agent may take.
}

// Run is one finished turn.
type Run struct {
	ID string `json:"run_id"`
	// Frames are all that happened, each with an event such as delta, final or error.
	Frames []map[string]any `json:"frames"`
}

// Text is the agent's answer: the final frame's text, or else the pieces that were streamed.
func (r Run) Text() string {
	var final string
	var pieces strings.Builder
	for _, frame := range r.Frames {
		switch text, _ := frame["text"].(string); frame["event"] {
		case "final":
			final = cmp.Or(text, final)
		case "delta", "token", "message":
			pieces.WriteString(text)
		}
	}
	return cmp.Or(final, pieces.String())
}

// Run gives the agent one turn, and waits for all of it. options may be nil.
func (s Session) Run(content string, options *RunOptions) (Run, error) {
	return ask[Run](s.ctx, "agent/session.run", options, s.address(), object{"content": content})
}

// Cancel stops a run.
func (s Session) Cancel(runID string) error {
	return s.ctx.send("agent/session.cancel", nil, s.address(), object{"run_id": runID})
}

// History returns a page of the conversation so far. options may be nil.
func (s Session) History(options *PageOptions) (Page[map[string]any], error) {
	reply, err := ask[struct {
		Messages   []map[string]any
		NextCursor string `json:"next_cursor"`
	}](s.ctx, "agent/session.history", options, s.address())
	return Page[map[string]any]{reply.Messages, reply.NextCursor}, err
}

// RefreshOptions are the options of [Session.Refresh].
type RefreshOptions struct {
	TTLSeconds int `json:"ttl_seconds,omitempty"`
}

// Refresh renews the session, and returns the seconds until it must be renewed again. options may be nil.
func (s Session) Refresh(options *RefreshOptions) (expiresIn int, err error) {
	reply, err := ask[struct {
		ExpiresIn int `json:"expires_in"`
	}](s.ctx, "agent/session.refresh", options, s.address())
	return reply.ExpiresIn, err
}

// Delete ends the session.
func (s Session) Delete() error {
	return s.ctx.send("agent/session.delete", nil, s.address())
}

func (s Session) address() object {
	return object{"app_session_uuid": s.ID}
}
