package executahttp

import (
	"bytes"
	"encoding/json"
	"net/http"
	"testing"

	"executa"
	"executa/internal/wire"
)

func send(t *testing.T, method, url string, body []byte) (sent wire.Params, _ *http.Response, _ error) {
	t.Helper()
	mock := executa.Mock{Anna: func(_ string, params json.RawMessage) (any, error) {
		return wire.Result{Status: 200, Headers: [][2]string{{"content-length", "42"}}}, json.Unmarshal(params, &sent)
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

func TestAMockSeesTheRequestAsItWasWritten(t *testing.T) {
	sent, response, err := send(t, "PUT", "https://a.example/", []byte("hi"))
	if err != nil || string(sent.Body) != "hi" || len(sent.Headers) != 0 || response.ContentLength != 0 {
		t.Error(sent, response, err)
	}
}
