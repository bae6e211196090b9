package executa

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"time"
)

// Tool is a function that Anna can call. Make one with [NewTool].
type Tool struct {
	entry   toolEntry
	run     func(ctx *Context, arguments json.RawMessage) (any, error)
	problem error
}

type toolEntry struct {
	Name        string      `json:"name"`
	Description string      `json:"description"`
	Parameters  []parameter `json:"parameters"`
	Timeout     int64       `json:"timeout,omitempty"`
}

// NewTool makes a tool of a function. Args is a struct, each of whose exported
// fields is a parameter, declared by these tags:
//
//	json:"name"          its name; with omitempty or omitzero it is optional, as a pointer is
//	description:"text"   what the model reads; required
//	default:"value"      JSON, or plain text for a string; makes it optional
//	enum:"a,b"           the values that it, or each of its items, may have
//
// Result is anything that encoding/json can write. If Anna can't express Args,
// [Serve] says why and exits, which makes executa-wasm build fail.
func NewTool[Args, Result any](name, description string, run func(*Context, Args) (Result, error)) Tool {
	parameters, problem := parametersOf(reflect.TypeFor[Args]())
	if description == "" {
		problem = errors.Join(problem, errors.New("it needs a description"))
	}
	return Tool{
		entry:   toolEntry{Name: name, Description: description, Parameters: parameters},
		problem: problem,
		run: func(ctx *Context, arguments json.RawMessage) (any, error) {
			var args Args
			if err := fill(reflect.ValueOf(&args).Elem(), parameters, arguments); err != nil {
				return nil, err
			}
			return run(ctx, args)
		},
	}
}

// WithTimeout returns the tool with a timeout other than Anna's 60 seconds.
func (t Tool) WithTimeout(timeout time.Duration) Tool {
	if timeout < time.Second || timeout%time.Second != 0 {
		t.problem = errors.Join(t.problem, fmt.Errorf("its timeout must be whole seconds, not %v", timeout))
	}
	t.entry.Timeout = int64(timeout / time.Second)
	return t
}

// invoke runs the tool and returns the result of the invoke, or its JSON-RPC error.
func (t Tool) invoke(ctx *Context, arguments json.RawMessage) (result any, refusal *CallError) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "panic: %v\n%s", cause, debug.Stack())
			result, refusal = nil, callErrorf(codeInternalError, "`%s` panicked: %v", t.entry.Name, cause)
		}
	}()
	value, err := t.run(ctx, arguments)
	if invalid := (*argumentError)(nil); errors.As(err, &invalid) {
		return nil, callErrorf(codeInvalidParams, "%v", err)
	}
	if err != nil {
		return failure(err), nil
	}
	data, err := dataOf(value, ctx.call.displayed())
	if err != nil {
		return nil, callErrorf(codeInternalError, "the tool's result can't be written as JSON: %v", err)
	}
	return struct {
		Success bool            `json:"success"`
		Data    json.RawMessage `json:"data"`
	}{true, data}, nil
}

// failure puts Anna's code in details, because relaying it as the error would
// make Apps report the plugin as down.
func failure(err error) object {
	result := object{"success": false, "error": err.Error()}
	if cause := (*CallError)(nil); errors.As(err, &cause) {
		details := object{"code": cause.Code}
		if name := cause.Name(); name != "" {
			details["errorCode"] = name
		}
		result["details"] = details
	}
	return result
}

func dataOf(value any, markdown []string) (json.RawMessage, error) {
	data, err := asObject(value)
	if err != nil || len(markdown) == 0 {
		return data, err
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return nil, err
	}
	var blocks []object
	for _, text := range markdown {
		blocks = append(blocks, object{"type": "markdown", "text": text})
	}
	if members["_display"], err = marshal(object{"blocks": blocks}); err != nil {
		return nil, err
	}
	return marshal(members)
}

// asObject wraps what is not an object, since Anna would drop it.
func asObject(value any) (json.RawMessage, error) {
	data, err := marshal(value)
	switch {
	case err != nil || data[0] == '{':
		return data, err
	case isAbsent(data):
		return json.RawMessage("{}"), nil
	}
	return marshal(object{"value": data})
}
