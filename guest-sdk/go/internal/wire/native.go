//go:build !wasip1

package wire

import (
	"context"
	"io"
	"net/http"
)

// IsNative says that there is no host to make requests.
const IsNative = true

// Not http.DefaultTransport, which a tool may have pointed back at this package.
// Like the host, it leaves bodies as they were sent.
var transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true}

// send makes a request, which ends with ctx.
func send(ctx context.Context, _ string, asked Request) (Response, error) {
	request, err := http.NewRequestWithContext(ctx, asked.Method, asked.URL, asked.Body)
	if err != nil {
		asked.CloseBody()
		return Response{}, &failure{"failed", err.Error()}
	}
	if request.ContentLength = asked.Length; asked.Length == 0 {
		asked.CloseBody()
		request.Body = nil
	}
	for _, header := range asked.allHeaders() {
		request.Header.Add(header[0], header[1])
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return Response{}, unlessEnded(ctx, &failure{"failed", err.Error()})
	}
	return Response{response.Proto, response.StatusCode, Pairs(response.Header), body{response.Body, ctx}}, nil
}

type body struct {
	io.ReadCloser
	ctx context.Context
}

func (b body) Read(buffer []byte) (int, error) {
	count, err := b.ReadCloser.Read(buffer)
	if err != nil && err != io.EOF {
		err = unlessEnded(b.ctx, &failure{"failed", err.Error()})
	}
	return count, err
}
