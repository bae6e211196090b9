package executa

import (
	"encoding/json"
	"errors"
	"fmt"
)

const (
	codeParseError     = -32700
	codeMethodNotFound = -32601
	codeInvalidParams  = -32602
	codeInternalError  = -32603
)

// Codes of [CallError] that tools often act on.
const (
	CodeNotFound       = -32022 // The key or file doesn't exist.
	CodeConflict       = -32023 // The value has changed since its etag was read.
	CodeFileTooLarge   = -32025 // The file or value is over Anna's limit.
	CodeHTTPRefused    = -32090 // The sandbox doesn't allow this HTTP request.
	CodeHTTPFailed     = -32091 // An HTTP request failed.
	CodeUploadTooLarge = -32204 // The upload is over Anna's limit.
)

// Use [errors.Is] with these, since Anna's hosts spell each in more than one way.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("changed since its etag was read")
)

// CallError is a failed call to Anna or a failed HTTP request, as the host reported it.
type CallError struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

// Name is Anna's name for the error, such as SAMPLING_NOT_GRANTED, or "".
func (e *CallError) Name() string {
	var data struct{ ErrorCode string }
	if json.Unmarshal(e.Data, &data) != nil {
		return ""
	}
	return data.ErrorCode
}

func (e *CallError) Error() string {
	if name := e.Name(); name != "" {
		return fmt.Sprintf("%s (%s, %d)", e.Message, name, e.Code)
	}
	return fmt.Sprintf("%s (%d)", e.Message, e.Code)
}

// Is matches [ErrNotFound] and [ErrConflict], which anna-app dev reports by name alone.
func (e *CallError) Is(target error) bool {
	switch target {
	case ErrNotFound:
		return e.Code == CodeNotFound || e.Name() == "not_found"
	case ErrConflict:
		return e.Code == CodeConflict || e.Name() == "precondition_failed"
	}
	return false
}

func callErrorf(code int, format string, values ...any) *CallError {
	return &CallError{Code: code, Message: fmt.Sprintf(format, values...)}
}

func namedError(code int, name, message string) error {
	return &CallError{code, message, json.RawMessage(`{"errorCode":"` + name + `"}`)}
}

// InvalidArgument refuses an argument, as the SDK does when it has the wrong type.
// Any other error that a tool returns is an expected failure, with success: false.
func InvalidArgument(name, reason string) error {
	return &argumentError{name, reason}
}

type argumentError struct{ name, reason string }

func (e *argumentError) Error() string {
	return fmt.Sprintf("invalid argument `%s`: %s", e.name, e.reason)
}
