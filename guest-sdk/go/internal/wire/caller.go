package wire

import (
	"context"
	"io"
)

// Caller is what a request needs of a tool's call, whose context has it under [CallerKey].
// Its context holds no way to send, so a tool that makes no request links none.
type Caller struct {
	InvokeID string
	// Mock makes a reverse call. It is set only if a unit test stands in for the host.
	Mock func(method string, params, result any) error
	// NewError makes the SDK's error for a refused or failed request.
	NewError func(code int, name, message string) error
}

// CallerKey is the context key of a [Caller].
type CallerKey struct{}

// The host's error codes.
const (
	codeRefused = -32090
	codeFailed  = -32091
)

// Exchange makes one request for the call that ctx belongs to. It fails with
// the error of ctx, with that of the request's body, or with the SDK's.
func Exchange(ctx context.Context, request Request) (Response, error) {
	caller := ctx.Value(CallerKey{}).(Caller)
	if caller.Mock != nil {
		var result Result
		params, err := request.whole()
		if err == nil {
			err = caller.Mock(Method, params, &result)
		}
		return result.response(), err
	}
	response, err := send(ctx, caller.InvokeID, request)
	if err != nil {
		return Response{}, caller.translate(err)
	}
	response.Body = translatedBody{response.Body, caller}
	return response, nil
}

func (c Caller) translate(err error) error {
	failure, ok := err.(*failure)
	switch {
	case !ok:
		return err
	case failure.kind == "refused":
		return c.NewError(codeRefused, "HTTP_REFUSED", failure.message)
	case failure.kind == "timeout":
		return c.NewError(codeFailed, "HTTP_TIMEOUT", failure.message)
	}
	return c.NewError(codeFailed, "HTTP_FAILED", failure.message)
}

type translatedBody struct {
	io.ReadCloser
	caller Caller
}

func (b translatedBody) Read(buffer []byte) (int, error) {
	count, err := b.ReadCloser.Read(buffer)
	return count, b.caller.translate(err)
}
