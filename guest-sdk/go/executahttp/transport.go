// Package executahttp lets net/http work in the sandbox, where the host makes
// each request, and only to the origins that its config lists. Natively the
// requests go straight out.
//
// It is a package of its own because net/http adds megabytes to a module.
package executahttp

import (
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"executa"
	"executa/internal/wire"
)

// Client follows redirects and sends requests through [Transport].
var Client = &http.Client{Transport: Transport{}}

// Transport is an [http.RoundTripper]. Assign one to [http.DefaultTransport] for
// libraries that bring their own client.
//
// A request belongs to the tool call that [executa.From] finds for its context,
// and ends with that context. Bodies stream, and gzip is asked for and undone as
// by [http.Transport]. A request that the sandbox refuses or that gets no whole
// response fails with an [*executa.CallError].
type Transport struct{}

// RoundTrip implements [http.RoundTripper].
func (Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	asked := outgoing(request)
	ctx, err := executa.From(request.Context())
	if err != nil {
		asked.CloseBody()
		return nil, err
	}
	reply, err := wire.Exchange(ctx, asked)
	if err != nil {
		return nil, err
	}
	response := &http.Response{
		Status:        fmt.Sprintf("%d %s", reply.Status, http.StatusText(reply.Status)),
		StatusCode:    reply.Status,
		Proto:         reply.Proto,
		Header:        http.Header{},
		Body:          reply.Body,
		ContentLength: contentLength(asked.Method, reply),
		Request:       request,
	}
	response.ProtoMajor, response.ProtoMinor, _ = http.ParseHTTPVersion(reply.Proto)
	for _, pair := range reply.Headers {
		response.Header.Add(pair[0], pair[1])
	}
	if asked.AcceptGzip && response.ContentLength != 0 && strings.EqualFold(reply.Header("Content-Encoding"), "gzip") {
		response.Header.Del("Content-Encoding")
		response.Header.Del("Content-Length")
		response.Body, response.ContentLength, response.Uncompressed = &gunzipped{ReadCloser: reply.Body}, -1, true
	}
	return response, nil
}

func outgoing(request *http.Request) wire.Request {
	// http.Client has already turned any user and password into a header.
	url := *request.URL
	url.User = nil
	asked := wire.Request{Method: cmp.Or(request.Method, http.MethodGet), URL: url.String(), Headers: wire.Pairs(request.Header)}
	if request.Body != nil && request.Body != http.NoBody {
		asked.Body, asked.Length = request.Body, cmp.Or(request.ContentLength, -1)
	}
	asked.AcceptGzip = asked.Method != http.MethodHead && request.Header.Get("Accept-Encoding") == "" && request.Header.Get("Range") == ""
	return asked
}

// contentLength is the size of the body, or for HEAD the size that it would have.
func contentLength(method string, reply wire.Response) int64 {
	if method != http.MethodHead {
		if whole, ok := reply.Body.(wire.WholeBody); ok {
			return whole.Size()
		} else if reply.Status == http.StatusNoContent || reply.Status == http.StatusNotModified {
			return 0
		}
	}
	if length, err := strconv.ParseInt(reply.Header("Content-Length"), 10, 64); err == nil {
		return length
	}
	return -1
}

// gunzipped begins at the first Read, so that RoundTrip does not wait for the body.
type gunzipped struct {
	io.ReadCloser
	reader *gzip.Reader
	err    error
}

func (g *gunzipped) Read(buffer []byte) (int, error) {
	if g.reader == nil && g.err == nil {
		g.reader, g.err = gzip.NewReader(g.ReadCloser)
	}
	if g.err != nil {
		return 0, g.err
	}
	return g.reader.Read(buffer)
}
