// An Executa with one tool. Tests put an expression of their own in place of its value.
package main

import (
	"encoding/json"
	"os"
	"time"
)

var _ time.Time

func main() {
	type object = map[string]any
	for requests := json.NewDecoder(os.Stdin); ; {
		var request object
		if requests.Decode(&request) != nil {
			return
		}
		result := object{"version": "1.0.0", "description": "Small.", "tools": []object{{"name": "tell", "description": "Tells."}}}
		if request["method"] == "invoke" {
			result = object{"success": true, "data": object{"told": any(nil)}}
		}
		json.NewEncoder(os.Stdout).Encode(object{"jsonrpc": "2.0", "id": request["id"], "result": result})
	}
}
