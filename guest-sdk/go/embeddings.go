package executa

import (
	"cmp"
	"slices"
)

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
