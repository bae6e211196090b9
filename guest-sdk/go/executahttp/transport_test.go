package executahttp

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"testing"

	"executa"
	"executa/internal/wire"
)

func send(t *testing.T, method, url string, body []byte) (sent wire.Request, _ *http.Response, _ error) {
	t.Helper()
	mock := executa.Mock{Anna: func(_ string, params json.RawMessage) (any, error) {
		return wire.Response{Status: 200, Headers: [][2]string{{"content-length", "42"}}}, json.Unmarshal(params, &sent)
	}}
	request, err := http.NewRequestWithContext(mock.Context(t.Context()), method, url, bytes.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	response, err := Client.Do(request)
	return sent, response, err
}

func TestAPasswordTravelsAsAHeader(t *testing.T) {
	sent, _, err := send(t, "GET", "https://a:b@a.example/", nil)
	if err != nil || sent.URL != "https://a.example/" || sent.Headers[0] != [2]string{"Authorization", "Basic YTpi"} {
		t.Error(sent, err)
	}
}

func TestHeadReportsTheLength(t *testing.T) {
	if _, response, err := send(t, "HEAD", "https://a.example/", nil); err != nil || response.ContentLength != 42 {
		t.Error(response, err)
	}
}

func TestAnOversizedBodyIsNotSent(t *testing.T) {
	sent, _, err := send(t, "PUT", "https://a.example/", make([]byte, wire.BodyLimit+1))
	if refusal := (*executa.CallError)(nil); !errors.As(err, &refusal) || refusal.Code != executa.CodeHTTPRefused || sent.URL != "" {
		t.Error(sent.URL, err)
	}
}
