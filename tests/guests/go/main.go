// A guest that lists /data as Go does, with no SDK.
package main

import (
	"encoding/json"
	"io"
	"os"
)

func main() {
	requests, responses := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var request struct {
			ID     any
			Method string
		}
		if requests.Decode(&request) != nil {
			return
		}
		var result any = map[string]any{"name": "listing", "version": "1.0.0", "description": "For tests.", "tools": []any{
			map[string]any{"name": "list", "description": "For tests.", "parameters": []any{}},
		}}
		if request.Method == "invoke" {
			result = map[string]any{"success": true, "data": map[string]any{"out": list()}}
		}
		check(responses.Encode(map[string]any{"jsonrpc": "2.0", "id": request.ID, "result": result}))
	}
}

// Counts the entries, and then again after a rewind, while it removes them.
func list() []int {
	folder, err := os.Open("/data")
	check(err)
	defer folder.Close()
	all, err := folder.ReadDir(-1)
	check(err)
	_, err = folder.Seek(0, io.SeekStart)
	check(err)
	removed := 0
	for {
		names, err := folder.Readdirnames(10)
		if err == io.EOF {
			return []int{len(all), removed}
		}
		check(err)
		for _, name := range names {
			check(os.Remove("/data/" + name))
			removed++
		}
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
