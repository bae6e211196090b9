package executa

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Anna requires a limit, and allows up to 8,192.
const defaultMaxTokens = 1024

// Prompt is what the model is asked. Only Text or Messages is needed.
type Prompt struct {
	Messages      []Message `json:"-"` // The conversation so far.
	Text          string    `json:"-"` // The user's turn, after any Messages.
	Model         string    `json:"-"` // The model to prefer. Anna may use another.
	System        string    `json:"systemPrompt,omitempty"`
	MaxTokens     int       `json:"maxTokens"` // 1,024 if zero.
	Temperature   *float64  `json:"temperature,omitempty"`
	StopSequences []string  `json:"stopSequences,omitempty"`
	Thinking      *Thinking `json:"-"` // Lets the model reason first, which can count against MaxTokens.
	// OnUnsupported is what SampleStructured does with a model that takes no schema: "error" (the default),
	// "json_object", which needs the word JSON in the prompt, or "text".
	OnUnsupported string `json:"onUnsupported,omitempty"`
}

// Thinking is how a model reasons before it answers. With no field set, Anna decides how much.
type Thinking struct {
	Effort           string `json:"effort,omitempty"`           // minimal, low, medium, high, xhigh or max.
	BudgetTokens     int    `json:"budgetTokens,omitempty"`     // It wins over Effort.
	IncludeReasoning bool   `json:"includeReasoning,omitempty"` // Asks for the Completion's Reasoning.
}

// Message is one turn of a conversation.
type Message struct {
	Role string // user, assistant or system.
	Text string
}

// Completion is the model's answer.
type Completion struct {
	Text       string
	Model      string
	StopReason string
	Usage      struct{ InputTokens, OutputTokens, TotalTokens int }
	// What it thought and how many tokens that took, where the model tells.
	Reasoning       string
	ReasoningTokens int
}

// Sample asks the user's model. It needs [LLMSample].
func (c *Context) Sample(prompt Prompt) (Completion, error) {
	return c.completion("sampling/createMessage", prompt, object{})
}

// SampleStructured asks for JSON that fits a JSON Schema, and stores the answer in result.
// schema is a map or a [json.RawMessage].
func (c *Context) SampleStructured(prompt Prompt, schema, result any) error {
	format := object{"type": "json_schema", "json_schema": object{"name": "result", "strict": true, "schema": schema}}
	answer, err := c.completion("sampling/createMessage", prompt, object{"responseFormat": format})
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(answer.Text), result); err != nil {
		return fmt.Errorf("the model's answer is not the JSON asked for: %w", err)
	}
	return nil
}

// Complete is one turn of Anna's agent, with no session. It needs [LLMSample] and [LLMAgentAuto].
func (c *Context) Complete(prompt Prompt) (Completion, error) {
	return c.completion("agent/complete", prompt, object{})
}

func (c *Context) completion(method string, prompt Prompt, params object) (Completion, error) {
	turns := slices.Clone(prompt.Messages)
	if prompt.Text != "" || len(turns) == 0 {
		turns = append(turns, Message{"user", prompt.Text})
	}
	var messages []object
	for _, turn := range turns {
		messages = append(messages, object{"role": turn.Role, "content": object{"type": "text", "text": turn.Text}})
	}
	params["messages"] = messages
	if prompt.Model != "" {
		params["modelPreferences"] = object{"hints": []object{{"name": prompt.Model}}}
	}
	if prompt.Thinking != nil {
		params["thinking"] = struct {
			Enabled bool `json:"enabled"`
			Thinking
		}{true, *prompt.Thinking}
	}
	prompt.MaxTokens = cmp.Or(prompt.MaxTokens, defaultMaxTokens)
	reply, err := ask[struct {
		Completion
		Content struct{ Text string }
		Usage   struct{ InputTokens, OutputTokens, TotalTokens, ReasoningTokens int }
		Meta    struct{ Thinking struct{ Reasoning string } } `json:"_meta"`
	}](c, method, prompt, params)
	answer, usage := reply.Completion, reply.Usage
	answer.Text, answer.Reasoning, answer.ReasoningTokens = reply.Content.Text, reply.Meta.Thinking.Reasoning, usage.ReasoningTokens
	answer.Usage.InputTokens, answer.Usage.OutputTokens, answer.Usage.TotalTokens = usage.InputTokens, usage.OutputTokens, usage.TotalTokens
	return answer, err
}
