package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
)

// Method is the reverse call that carries a whole request and a whole response. Mocks get it.
const Method = "sandbox/http"

// WholeLimit is the largest body that the host carries in it.
const WholeLimit = 8 << 20

// Params are the call's params.
type Params struct {
	Method  string      `json:"method"`
	URL     string      `json:"url"`
	Headers [][2]string `json:"headers,omitempty"`
	Body    []byte      `json:"body_b64,omitempty"`
}

// Result is the call's result.
type Result struct {
	Status  int         `json:"status"`
	Headers [][2]string `json:"headers"`
	Body    []byte      `json:"body_b64"`
}

// whole reads the request's body, to make the call's params.
func (r Request) whole() (params Params, err error) {
	defer r.CloseBody()
	params = Params{Method: r.Method, URL: r.URL, Headers: r.Headers}
	if r.Body != nil {
		params.Body, err = io.ReadAll(r.Body)
	}
	return params, err
}

// response gives the result the form of a streamed one.
func (r Result) response() Response {
	return Response{"HTTP/1.1", r.Status, r.Headers, WholeBody{bytes.NewReader(r.Body)}}
}

// WholeBody is a body whose size is known without a header.
type WholeBody struct{ *bytes.Reader }

// Close implements [io.Closer].
func (WholeBody) Close() error { return nil }

// Answer serves the call when there is no sandbox.
func Answer(ctx context.Context, params json.RawMessage) (json.RawMessage, error) {
	var asked Params
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, err
	}
	response, err := send(ctx, "", Request{
		Method: asked.Method, URL: asked.URL, Headers: asked.Headers,
		Body: bytes.NewReader(asked.Body), Length: int64(len(asked.Body)),
	})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, WholeLimit+1))
	if err != nil {
		return nil, err
	} else if len(body) > WholeLimit {
		return nil, &failure{"too-large", "the body is larger than 8 MiB"}
	}
	return json.Marshal(Result{response.Status, response.Headers, body})
}
