// An Executa as people write one for a native host: no SDK, a goroutine for each
// request, and signal handling, which unaided hangs under WASI.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/signal"
	"sync"
)

const manifest = `{"name":"signals","display_name":"Signals","version":"1.0.0","description":"Handles signals.",
	"tools":[{"name":"work","description":"Works until it is interrupted.","parameters":[]}]}`

type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
}

func result(method string) any {
	if method == "describe" {
		return json.RawMessage(manifest)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return map[string]any{"success": true, "data": map[string]bool{"interrupted": ctx.Err() != nil}}
}

func main() {
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		<-interrupts
		os.Exit(0)
	}()

	var writing sync.Mutex
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request request
		if err := json.Unmarshal(lines.Bytes(), &request); err != nil {
			panic(err)
		}
		go func() {
			response := map[string]any{"jsonrpc": "2.0", "id": request.ID, "result": result(request.Method)}
			writing.Lock()
			defer writing.Unlock()
			if err := json.NewEncoder(os.Stdout).Encode(response); err != nil {
				panic(err)
			}
		}()
	}
}
