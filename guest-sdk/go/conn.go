package executa

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"

	"executa/internal/wire"
)

// peer is the other end of a reverse call.
type peer interface {
	call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
	notify(method string, params json.RawMessage)
}

type frame struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

// conn writes JSON-RPC lines, and matches replies to the reverse calls that await them.
type conn struct {
	writing sync.Mutex
	out     io.Writer

	mutex     sync.Mutex
	callsMade int
	pending   map[string]chan frame
	closed    chan struct{}
}

func newConn(out io.Writer) *conn {
	return &conn{out: out, pending: map[string]chan frame{}, closed: make(chan struct{})}
}

func (c *conn) call(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	if method == wire.Method && wire.IsNative {
		reply, err := wire.Answer(ctx, params)
		if err != nil && ctx.Err() != nil {
			return nil, fmt.Errorf("%s: %w", method, ctx.Err())
		} else if err != nil {
			return nil, callErrorf(CodeHTTPFailed, "%v", err)
		}
		return reply, nil
	}
	replies := make(chan frame, 1)
	c.mutex.Lock()
	c.callsMade++
	id := fmt.Sprintf(`"call-%d"`, c.callsMade)
	c.pending[id] = replies
	c.mutex.Unlock()
	defer c.forget(id)

	c.write(frame{ID: json.RawMessage(id), Method: method, Params: params})
	select {
	case reply := <-replies:
		return outcome(method, reply)
	case <-ctx.Done():
		if method == wire.Method {
			c.notify(wire.Method+".cancel", json.RawMessage(`{"id":`+id+`}`))
		}
		return nil, fmt.Errorf("%s: %w", method, ctx.Err())
	case <-c.closed:
		// The reply may have been the last line.
		if len(replies) > 0 {
			return outcome(method, <-replies)
		}
		return nil, callErrorf(codeInternalError, "stdin closed before %s was answered", method)
	}
}

func outcome(method string, reply frame) (json.RawMessage, error) {
	if isAbsent(reply.Error) {
		return reply.Result, nil
	}
	refusal := new(CallError)
	if err := json.Unmarshal(reply.Error, refusal); err != nil {
		return nil, badReply(method, err)
	}
	return nil, refusal
}

func badReply(method string, reason any) error {
	return callErrorf(codeInternalError, "unexpected reply to %s: %v", method, reason)
}

func (c *conn) notify(method string, params json.RawMessage) {
	c.write(frame{Method: method, Params: params})
}

// deliver hands a reply to its caller, or drops it if the caller has given up.
func (c *conn) deliver(reply frame) {
	if replies := c.forget(string(reply.ID)); replies != nil {
		replies <- reply
	}
}

func (c *conn) forget(id string) chan frame {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	replies := c.pending[id]
	delete(c.pending, id)
	return replies
}

func (c *conn) respond(id json.RawMessage, result any, refusal *CallError) {
	response := object{"jsonrpc": "2.0", "id": id}
	if refusal != nil {
		response["error"] = refusal
	} else {
		response["result"] = result
	}
	c.writeLine(response)
}

func (c *conn) write(f frame) {
	f.JSONRPC = "2.0"
	c.writeLine(f)
}

func (c *conn) writeLine(value any) {
	line, err := marshal(value)
	if err == nil {
		c.writing.Lock()
		defer c.writing.Unlock()
		_, err = c.out.Write(append(line, '\n'))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "a frame can't be written, so no call can be answered:", err)
		os.Exit(1)
	}
}

// marshal is json.Marshal without the HTML escapes, which would count against Anna's size limits.
func marshal(value any) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}
