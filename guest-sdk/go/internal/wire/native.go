//go:build !wasip1

package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
)

// Not http.DefaultTransport, which a tool may have pointed back at this package.
// Like the host, it leaves bodies as they were sent.
var transport = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true}

func init() {
	SendNatively = send
}

func send(ctx context.Context, params json.RawMessage) (json.RawMessage, error) {
	var asked Request
	if err := json.Unmarshal(params, &asked); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, asked.Method, asked.URL, bytes.NewReader(asked.Body))
	if err != nil {
		return nil, err
	}
	for _, header := range asked.Headers {
		request.Header.Add(header[0], header[1])
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, BodyLimit))
	if err != nil {
		return nil, err
	}
	return json.Marshal(Response{response.StatusCode, Pairs(response.Header), body})
}
