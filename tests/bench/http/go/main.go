// A tool on plain net/http, with no SDK. Each of its tools answers with the number of bytes that it moved.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
)

const manifest = `{"name": "bench-http-go", "version": "1.0.0", "description": "For benchmarks.", "tools": [
	{"name": "get", "description": "Downloads a URL, count times.", "parameters": []},
	{"name": "put", "description": "Uploads count bytes.", "parameters": []}]}`

type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Tool      string
		Arguments struct {
			URL   string
			Count int64
		}
	}
}

var tools = map[string]func(url string, count int64) (int64, error){"get": get, "put": put}

func main() {
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for call := (request{}); input.Decode(&call) == nil; call = (request{}) {
		if output.Encode(map[string]any{"jsonrpc": "2.0", "id": call.ID, "result": answer(call)}) != nil {
			return
		}
	}
}

func answer(call request) any {
	if call.Method != "invoke" {
		return json.RawMessage(manifest)
	}
	moved, err := tools[call.Params.Tool](call.Params.Arguments.URL, call.Params.Arguments.Count)
	if err != nil {
		return map[string]any{"success": false, "error": err.Error()}
	}
	return map[string]any{"success": true, "data": map[string]int64{"bytes": moved}}
}

func get(url string, count int64) (total int64, _ error) {
	for range count {
		response, err := http.Get(url)
		if err != nil {
			return 0, err
		}
		size, err := io.Copy(io.Discard, response.Body)
		response.Body.Close()
		if err != nil {
			return 0, err
		}
		total += size
	}
	return total, nil
}

type zeros struct{}

func (zeros) Read(buffer []byte) (int, error) {
	clear(buffer)
	return len(buffer), nil
}

func put(url string, count int64) (received int64, _ error) {
	upload, err := http.NewRequest(http.MethodPut, url, io.LimitReader(zeros{}, count))
	if err != nil {
		return 0, err
	}
	response, err := http.DefaultClient.Do(upload)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = fmt.Fscan(response.Body, &received)
	return received, err
}
