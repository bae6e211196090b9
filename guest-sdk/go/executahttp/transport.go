// Package executahttp lets net/http work in the sandbox, where the host makes
// each request, and only to the origins that its config lists. Natively the
// requests go straight out.
//
// It is a package of its own because net/http adds megabytes to a module.
package executahttp

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"executa"
	"executa/internal/wire"
)

// Client follows redirects and sends requests through [Transport].
var Client = &http.Client{Transport: Transport{}}

// Transport is an [http.RoundTripper]. Assign one to [http.DefaultTransport] for
// libraries that bring their own client.
//
// A request belongs to the tool call that [executa.From] finds for its context.
// Bodies are buffered, and limited to 8 MiB. A request that the sandbox refuses
// or that gets no response fails with an [*executa.CallError].
type Transport struct{}

// RoundTrip implements [http.RoundTripper].
func (Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := readBody(request)
	if err != nil {
		return nil, err
	}
	ctx, err := executa.From(request.Context())
	if err != nil {
		return nil, err
	}
	// http.Client has already turned any user and password into a header.
	url := *request.URL
	url.User = nil
	params := wire.Request{Method: request.Method, URL: url.String(), Headers: wire.Pairs(request.Header), Body: body}
	if params.Method == "" {
		params.Method = http.MethodGet
	}
	var reply wire.Response
	if err := ctx.Call(wire.Method, params, &reply); err != nil {
		return nil, err
	}
	header := http.Header{}
	for _, pair := range reply.Headers {
		header.Add(pair[0], pair[1])
	}
	return &http.Response{
		Status:        fmt.Sprintf("%d %s", reply.Status, http.StatusText(reply.Status)),
		StatusCode:    reply.Status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        header,
		Body:          io.NopCloser(bytes.NewReader(reply.Body)),
		ContentLength: contentLength(request, header, reply.Body),
		Request:       request,
	}, nil
}

func readBody(request *http.Request) ([]byte, error) {
	if request.Body == nil {
		return nil, nil
	}
	defer request.Body.Close()
	body, err := io.ReadAll(io.LimitReader(request.Body, wire.BodyLimit+1))
	if len(body) > wire.BodyLimit {
		return nil, &executa.CallError{Code: executa.CodeHTTPRefused, Message: "a request's body is limited to 8 MiB"}
	}
	return body, err
}

// contentLength is the size of the body, or for HEAD the size that it would have.
func contentLength(request *http.Request, header http.Header, body []byte) int64 {
	if request.Method != http.MethodHead {
		return int64(len(body))
	}
	if length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64); err == nil {
		return length
	}
	return -1
}
