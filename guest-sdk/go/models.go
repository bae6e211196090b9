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
	prompt.MaxTokens = cmp.Or(prompt.MaxTokens, defaultMaxTokens)
	reply, err := ask[struct {
		Completion
		Content struct{ Text string }
	}](c, method, prompt, params)
	reply.Text = reply.Content.Text
	return reply.Completion, err
}

// EmbedOptions are the options of [Context.Embed].
type EmbedOptions struct {
	Model string `json:"model,omitempty"` // A model other than Anna's own.
}

// Embed returns one vector for each text, in their order. options may be nil. It needs [LLMEmbed].
func (c *Context) Embed(texts []string, options *EmbedOptions) ([][]float32, error) {
	type item struct {
		Index     int
		Embedding []float32
	}
	reply, err := ask[struct{ Data []item }](c, "embeddings/create", options, object{"input": texts})
	slices.SortStableFunc(reply.Data, func(a, b item) int { return cmp.Compare(a.Index, b.Index) })
	var vectors [][]float32
	for _, item := range reply.Data {
		vectors = append(vectors, item.Embedding)
	}
	return vectors, err
}

// ImageOptions are the options of [Context.GenerateImage] and [Context.EditImage].
type ImageOptions struct {
	Count         int      `json:"n,omitempty"`
	Size          string   `json:"size,omitempty"` // Such as 1024x1024.
	Quality       string   `json:"quality,omitempty"`
	OutputFormat  string   `json:"output_format,omitempty"`        // Such as png.
	ReferenceURLs []string `json:"reference_image_urls,omitempty"` // Images for a new one to resemble.
	MaskURL       string   `json:"mask_url,omitempty"`             // An image that marks the part to edit.
}

// Image is a generated or edited image.
type Image struct {
	URL           string
	MIMEType      string
	Width, Height int
}

// GenerateImage draws prompt. options may be nil. It needs [LLMImage].
func (c *Context) GenerateImage(prompt string, options *ImageOptions) ([]Image, error) {
	reply, err := ask[struct{ Images []Image }](c, "image/generate", options, object{"prompt": prompt})
	return reply.Images, err
}

// EditImage changes the image at url as prompt says. options may be nil. It needs [LLMImageEdit].
func (c *Context) EditImage(url, prompt string, options *ImageOptions) ([]Image, error) {
	reply, err := ask[struct{ Images []Image }](c, "image/edit", options, object{"image_url": url, "prompt": prompt})
	return reply.Images, err
}
