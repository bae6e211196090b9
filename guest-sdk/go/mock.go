package executa

import (
	"context"
	"encoding/json"
)

// Mock stands in for Anna in unit tests.
type Mock struct {
	Credentials map[string]string
	// Anna gets each reverse call and notification, and returns the result.
	// An HTTP request arrives as sandbox/http.
	Anna func(method string, params json.RawMessage) (any, error)
}

// Context returns a context to pass to a tool's function. It ends when parent does.
func (m Mock) Context(parent context.Context) *Context {
	credentials := object{}
	for name, value := range m.Credentials {
		credentials[name] = value
	}
	return &Context{parent, &call{credentials: credentials, peer: m}}
}

func (m Mock) call(_ context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if m.Anna == nil {
		return nil, callErrorf(codeMethodNotFound, "set Mock.Anna to answer %s", method)
	}
	result, err := m.Anna(method, params)
	if err != nil {
		return nil, err
	}
	return marshal(result)
}

func (m Mock) notify(method string, params json.RawMessage) {
	// A notification has no reply, so there is nowhere for an error to go.
	_, _ = m.call(context.Background(), method, params)
}
