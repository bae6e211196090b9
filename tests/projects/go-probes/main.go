// An Executa with no SDK, whose every tool reports what one use of Go's library gives.
package main

import (
	"bufio"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"sync"
)

// servers are the origins of ./server.
type servers struct{ Plain, Secure, Untrusted, Closed, Mute, Unlisted string }

type probe func(servers) any

// The sandbox must answer the probes in alike as a native run does.
var alike, sandboxOnly = map[string]probe{}, map[string]probe{}

type object = map[string]any

func main() {
	var writing sync.Mutex
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request struct {
			ID     json.RawMessage
			Method string
			Params struct {
				Tool      string
				Arguments servers
			}
		}
		if json.Unmarshal(lines.Bytes(), &request) != nil || request.ID == nil {
			continue
		}
		go func() {
			result := answer(request.Method, request.Params.Tool, request.Params.Arguments)
			writing.Lock()
			defer writing.Unlock()
			json.NewEncoder(os.Stdout).Encode(object{"jsonrpc": "2.0", "id": request.ID, "result": result})
		}()
	}
}

func answer(method, tool string, at servers) object {
	switch method {
	case "describe":
		var tools []object
		for description, probes := range map[string]map[string]probe{"Alike.": alike, "Sandbox only.": sandboxOnly} {
			for _, name := range slices.Sorted(maps.Keys(probes)) {
				tools = append(tools, object{"name": name, "description": description})
			}
		}
		return object{"name": "probes", "version": "1.0.0", "description": "Probes.", "tools": tools}
	case "invoke":
		run, found := alike[tool]
		if !found {
			run = sandboxOnly[tool]
		}
		return object{"success": true, "data": object{"saw": run(at)}}
	}
	return object{}
}
