// An Executa with no SDK that samples from goroutines: one for each invoke, and
// one for each language within it. The same source runs natively and in the sandbox.
package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

const maxLineBytes = 16 << 20

const manifest = `{
	"name": "plain-go",
	"display_name": "Translator",
	"version": "1.0.0",
	"description": "Translates text with the user's model.",
	"host_capabilities": ["llm.sample"],
	"tools": [{
		"name": "translate",
		"description": "Translates a text into several languages at once.",
		"parameters": [
			{"name": "text", "type": "string", "description": "What to translate."},
			{"name": "languages", "type": "array", "items": {"type": "string"}, "description": "Such as French."}
		]
	}]
}`

type object = map[string]any

type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

type frame struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *rpcError       `json:"error"`
}

var (
	stdout      sync.Mutex
	lastReverse atomic.Int64
	awaiting    sync.Map // from a reverse call's id, as JSON, to the channel for its reply
	stdinClosed = make(chan struct{})
)

func main() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, maxLineBytes)
	var answers sync.WaitGroup
	for lines.Scan() {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var message frame
		if err := json.Unmarshal(lines.Bytes(), &message); err != nil {
			send(object{"id": nil, "error": rpcError{-32700, err.Error()}})
		} else if message.Method == "" {
			if reply, ok := awaiting.LoadAndDelete(string(message.ID)); ok {
				reply.(chan frame) <- message
			}
		} else if message.ID != nil {
			answers.Go(func() { answer(message) })
		}
	}
	// Returning from main would end the goroutines that are still answering.
	close(stdinClosed)
	answers.Wait()
}

func answer(request frame) {
	var result any
	var failure *rpcError
	switch request.Method {
	case "initialize":
		result = object{"protocolVersion": "2.0", "client_capabilities": object{"sampling": object{}}}
	case "describe":
		result = json.RawMessage(manifest)
	case "invoke":
		result, failure = invoke(request.Params)
	default:
		failure = &rpcError{-32601, "unknown method " + request.Method}
	}
	if failure != nil {
		send(object{"id": request.ID, "error": failure})
	} else {
		send(object{"id": request.ID, "result": result})
	}
}

func invoke(raw json.RawMessage) (any, *rpcError) {
	var params struct {
		Tool      string
		Arguments struct {
			Text      string
			Languages []string
		}
		Context struct {
			InvokeID string `json:"invoke_id"`
		}
	}
	if err := json.Unmarshal(raw, &params); err != nil {
		return nil, &rpcError{-32602, err.Error()}
	}
	if params.Tool != "translate" {
		return nil, &rpcError{-32601, "unknown tool " + params.Tool}
	}
	languages := params.Arguments.Languages
	if params.Arguments.Text == "" || len(languages) == 0 {
		return nil, &rpcError{-32602, "text and languages are required"}
	}
	translations, failures := make([]object, len(languages)), make([]error, len(languages))
	var group sync.WaitGroup
	for index, language := range languages {
		group.Go(func() {
			text, err := sample(params.Context.InvokeID, "Translate into "+language+".", params.Arguments.Text)
			translations[index], failures[index] = object{"language": language, "text": text}, err
		})
	}
	group.Wait()
	if err := errors.Join(failures...); err != nil {
		return object{"success": false, "error": err.Error()}, nil
	}
	return object{"success": true, "data": object{"translations": translations}}, nil
}

func sample(invokeID, instruction, text string) (string, error) {
	id := fmt.Sprintf(`"sample-%d"`, lastReverse.Add(1))
	replies := make(chan frame, 1)
	awaiting.Store(id, replies)
	send(object{"id": json.RawMessage(id), "method": "sampling/createMessage", "params": object{
		"systemPrompt": instruction,
		"messages":     []object{{"role": "user", "content": object{"type": "text", "text": text}}},
		"maxTokens":    1024,
		// With several invokes under way, this says which one the call belongs to.
		"context": object{"invoke_id": invokeID},
	}})
	var reply frame
	select {
	case reply = <-replies:
	case <-stdinClosed:
		if len(replies) == 0 {
			return "", errors.New("stdin closed before the model answered")
		}
		reply = <-replies
	}
	if reply.Error != nil {
		return "", errors.New(reply.Error.Message)
	}
	var result struct{ Content struct{ Text string } }
	err := json.Unmarshal(reply.Result, &result)
	return result.Content.Text, err
}

func send(message object) {
	message["jsonrpc"] = "2.0"
	stdout.Lock()
	defer stdout.Unlock()
	if err := json.NewEncoder(os.Stdout).Encode(message); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
