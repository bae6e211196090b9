package executa

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"executa/internal/wire"
)

// Context is one call of a tool, and its way back to Anna. As a
// [context.Context] it ends at Anna's deadline, or when the tool returns.
// It is safe for concurrent use.
type Context struct {
	context.Context
	call *call
}

type call struct {
	id          string
	credentials object
	peer        peer

	mutex   sync.Mutex
	display []string
}

type callKey struct{}

// running is the set of each *call in progress.
var running sync.Map

// From finds the call that ctx was derived from, and returns its Context with the
// deadline and cancellation of ctx. If ctx is unrelated to any, as in a library
// that takes no context, it finds the only call in progress.
func From(ctx context.Context) (*Context, error) {
	if c, ok := ctx.Value(callKey{}).(*call); ok {
		return &Context{ctx, c}, nil
	}
	var calls []*call
	for c := range running.Range {
		calls = append(calls, c.(*call))
	}
	if len(calls) != 1 {
		return nil, fmt.Errorf("%d tool calls are in progress; pass the tool's context to say which one this is for", len(calls))
	}
	return &Context{ctx, calls[0]}, nil
}

// Value implements [context.Context].
func (c *Context) Value(key any) any {
	switch key.(type) {
	case callKey:
		return c.call
	case wire.CallerKey:
		caller := wire.Caller{InvokeID: c.call.id, NewError: namedError}
		if _, isMock := c.call.peer.(Mock); isMock {
			caller.Mock = c.Call
		}
		return caller
	}
	return c.Context.Value(key)
}

// Done implements [context.Context]. WASI has no preemption, so a loop that only
// computes would keep the deadline's timer from firing; this gives it its turn.
func (c *Context) Done() <-chan struct{} {
	done := c.Context.Done()
	if deadline, ok := c.Deadline(); ok && !time.Now().Before(deadline) {
		<-done
	}
	return done
}

// Err implements [context.Context].
func (c *Context) Err() error {
	c.Done()
	return c.Context.Err()
}

// InvokeID is Anna's id for this call, or "".
func (c *Context) InvokeID() string {
	return c.call.id
}

// Credential returns a declared credential, if the user has set it.
func (c *Context) Credential(name string) (value string, ok bool) {
	value, ok = c.call.credentials[name].(string)
	return value, ok
}

// Progress tells the App how a job is going. data should be a map or a struct;
// anything else is sent as {"value": data}. It panics if data is not JSON.
func (c *Context) Progress(data any) {
	text, err := asObject(data)
	if err == nil {
		text, err = c.stamp(object{"type": "progress", "data": text})
	}
	if err != nil {
		panic(fmt.Errorf("progress can't be written as JSON: %w", err))
	}
	c.call.peer.notify("executa/progress", text)
}

// Display adds a block of Markdown that the chat shows word for word if the call succeeds.
func (c *Context) Display(markdown string) {
	c.call.mutex.Lock()
	defer c.call.mutex.Unlock()
	c.call.display = append(c.call.display, markdown)
}

func (c *call) displayed() []string {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.display)
}

// Call makes any reverse call, and stores its result in result unless that is nil.
// params is a map, a struct or nil. An error from Anna is a [*CallError].
func (c *Context) Call(method string, params, result any) error {
	return c.send(method, result, params)
}

// send is Call with params joined from several objects, of which later ones win.
func (c *Context) send(method string, result any, parts ...any) error {
	params, err := c.stamp(parts...)
	if err != nil {
		return fmt.Errorf("the params of %s: %w", method, err)
	}
	if err := c.Err(); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	reply, err := c.call.peer.call(c, method, params)
	if err != nil || result == nil || isAbsent(reply) {
		return err
	}
	if err := json.Unmarshal(reply, result); err != nil {
		return badReply(method, err)
	}
	return nil
}

// ask is send for a typed reply.
func ask[Reply any](c *Context, method string, parts ...any) (Reply, error) {
	var reply Reply
	err := c.send(method, &reply, parts...)
	return reply, err
}

// stamp joins params and adds the id that ties them to this call.
func (c *Context) stamp(parts ...any) (json.RawMessage, error) {
	params, err := join(parts...)
	if err != nil {
		return nil, err
	}
	if c.call.id != "" {
		stamped, err := join(params["context"], object{"invoke_id": c.call.id})
		if err == nil {
			params["context"], err = marshal(stamped)
		}
		if err != nil {
			return nil, fmt.Errorf("context: %w", err)
		}
	}
	return marshal(params)
}

func join(parts ...any) (map[string]json.RawMessage, error) {
	members := map[string]json.RawMessage{}
	for _, part := range parts {
		text, err := marshal(part)
		if err != nil {
			return nil, err
		}
		if !isAbsent(text) && json.Unmarshal(text, &members) != nil {
			return nil, errors.New("a map or a struct is needed")
		}
	}
	return members, nil
}
