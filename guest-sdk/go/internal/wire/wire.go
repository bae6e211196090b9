// Package wire carries one HTTP request, with no redirects and no decompression: to the
// host in the sandbox, and to the server natively. Under WASI it does not import net/http.
package wire

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
)

// Request is a request whose body is a stream.
type Request struct {
	Method  string
	URL     string
	Headers [][2]string
	Body    io.Reader // May be nil. It is closed after use, if it can be.
	Length  int64     // Of Body, or -1 if that is unknown.
	// AcceptGzip adds the header that asks for compression, which a mock does not see.
	AcceptGzip bool
}

// Response is a response whose body is still to come. Closing Body ends the request.
type Response struct {
	Proto   string // Such as HTTP/1.1.
	Status  int
	Headers [][2]string
	Body    io.ReadCloser
}

// Header returns the first header with this name, or "".
func (r Response) Header(name string) string {
	for _, header := range r.Headers {
		if strings.EqualFold(header[0], name) {
			return header[1]
		}
	}
	return ""
}

// failure is a request that was refused or has failed.
type failure struct {
	kind    string // One of the host's words, such as refused or timeout.
	message string
}

func (f *failure) Error() string {
	return f.message
}

// CloseBody releases the body of a request that needs it no more.
func (r Request) CloseBody() {
	if closer, ok := r.Body.(io.Closer); ok {
		closer.Close()
	}
}

func (r Request) allHeaders() [][2]string {
	if r.AcceptGzip {
		return append(slices.Clip(r.Headers), [2]string{"Accept-Encoding", "gzip"})
	}
	return r.Headers
}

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

// unlessEnded prefers the end of ctx to err, which is then only its echo.
func unlessEnded(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
