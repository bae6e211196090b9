package executa

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

// Serve answers Anna on stdin and stdout until stdin closes. It points
// os.Stdout at stderr, so that a stray fmt.Println is a log line and not a broken
// frame. If Anna would refuse the manifest, it says why and exits with status 1.
func Serve(e Executa) {
	frames := os.Stdout
	os.Stdout = os.Stderr
	if err := serve(e, os.Stdin, frames); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type server struct {
	manifest manifest
	tools    []Tool
	conn     *conn
	invokes  sync.WaitGroup
}

func serve(e Executa, in io.Reader, out io.Writer) error {
	manifest, err := e.manifest()
	if err != nil {
		return err
	}
	s := server{manifest: manifest, tools: e.Tools, conn: newConn(out)}
	for lines := bufio.NewReaderSize(in, 64<<10); err == nil; {
		var line []byte
		if line, err = lines.ReadBytes('\n'); len(bytes.TrimSpace(line)) > 0 {
			s.handle(line)
		}
	}
	close(s.conn.closed)
	s.invokes.Wait()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("reading stdin: %w", err)
}

func (s *server) handle(line []byte) {
	var f frame
	switch err := json.Unmarshal(line, &f); {
	case err != nil:
		s.conn.respond(nil, nil, callErrorf(codeParseError, "not a JSON-RPC frame: %v", err))
	case f.Method == "":
		s.conn.deliver(f)
	case isAbsent(f.ID):
		// No notification concerns the SDK.
	case f.Method == "invoke":
		s.invokes.Add(1)
		go func() {
			defer s.invokes.Done()
			result, refusal := s.invoke(f.Params)
			s.conn.respond(f.ID, result, refusal)
		}()
	default:
		result, refusal := s.answer(f)
		s.conn.respond(f.ID, result, refusal)
	}
}

func (s *server) answer(request frame) (any, *CallError) {
	switch request.Method {
	case "initialize":
		return s.handshake(request.Params), nil
	case "describe":
		return s.manifest, nil
	case "health":
		return object{"status": "ready"}, nil
	case "shutdown":
		return object{"ok": true}, nil
	}
	return nil, callErrorf(codeMethodNotFound, "unknown method `%s`", request.Method)
}

// handshake gives each fact under two keys, because Anna's hosts disagree on their names.
func (s *server) handshake(params json.RawMessage) object {
	version := "2.0"
	var offer struct{ ProtocolVersion string }
	if json.Unmarshal(params, &offer) == nil && offer.ProtocolVersion == "1.1" {
		version = offer.ProtocolVersion
	}
	identity := object{"name": s.manifest.Name, "version": s.manifest.Version}
	capabilities := handshakeCapabilities(s.manifest.Capabilities)
	return object{
		"protocolVersion":     version,
		"serverInfo":          identity,
		"server_info":         identity,
		"capabilities":        capabilities,
		"client_capabilities": capabilities,
	}
}

func (s *server) invoke(params json.RawMessage) (any, *CallError) {
	var request struct {
		Tool      string
		Arguments json.RawMessage
		InvokeID  string `json:"invoke_id"`
		Context   struct {
			InvokeID    string  `json:"invoke_id"`
			DeadlineMS  float64 `json:"deadline_ms"`
			Credentials object
		}
	}
	if err := json.Unmarshal(params, &request); err != nil {
		return nil, callErrorf(codeInvalidParams, "invalid invoke: %v", err)
	}
	var names []string
	for _, tool := range s.tools {
		names = append(names, tool.entry.Name)
	}
	index := slices.Index(names, request.Tool)
	if index < 0 {
		return nil, callErrorf(codeMethodNotFound, "unknown tool `%s`; the tools are %s", request.Tool, strings.Join(names, ", "))
	}

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if deadline := request.Context.DeadlineMS; deadline > 0 {
		ctx, cancel = context.WithDeadline(ctx, time.UnixMilli(int64(deadline)))
		defer cancel()
	}
	c := &call{id: cmp.Or(request.Context.InvokeID, request.InvokeID), credentials: request.Context.Credentials, peer: s.conn}
	running.Store(c, nil)
	defer running.Delete(c)
	return s.tools[index].invoke(&Context{ctx, c}, request.Arguments)
}
