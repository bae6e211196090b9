// Package wire defines sandbox/http, the reverse call by which the host makes an HTTP request.
package wire

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
)

// Method is the name of the reverse call.
const Method = "sandbox/http"

// BodyLimit is the largest body that the host carries, in either direction.
const BodyLimit = 8 << 20

// Request is the call's params.
type Request struct {
	Method  string      `json:"method"`
	URL     string      `json:"url"`
	Headers [][2]string `json:"headers,omitempty"`
	Body    []byte      `json:"body_b64,omitempty"`
}

// Response is the call's result.
type Response struct {
	Status  int         `json:"status"`
	Headers [][2]string `json:"headers"`
	Body    []byte      `json:"body_b64"`
}

// SendNatively answers the call when there is no sandbox. It is nil under WASI,
// which keeps net/http out of modules that don't import it.
var SendNatively func(ctx context.Context, params json.RawMessage) (json.RawMessage, error)

// Pairs lists headers as names and values, sorted by name.
func Pairs(headers map[string][]string) [][2]string {
	var pairs [][2]string
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		for _, value := range headers[name] {
			pairs = append(pairs, [2]string{name, value})
		}
	}
	return pairs
}
