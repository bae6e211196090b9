// The guest that ../README.md specifies.
package main

import (
	"time"

	"executa"
)

type object = map[string]any

func main() {
	executa.Serve(executa.Executa{
		Name:        "conformance",
		DisplayName: "Conformance",
		Version:     "1.2.3",
		Description: "Exercises an SDK.",
		Capabilities: []executa.Capability{
			executa.LLMSample, executa.LLMAgentAuto, executa.LLMEmbed, executa.LLMImage, executa.LLMImageEdit,
			executa.LLMAudioSpeak, executa.APSKV, executa.APSFiles, executa.HostUpload,
			executa.WebSearch, executa.WebFetch, executa.WebImageSearch, executa.WebImageFetch,
		},
		Credentials: []executa.Credential{{Name: "API_TOKEN", Description: "A token for the tests.", Optional: true}},
		Tools: []executa.Tool{
			executa.NewTool("greet", "Greets someone.", greet),
			executa.NewTool("kinds", "Returns its arguments.", kinds).WithTimeout(2 * time.Minute),
			executa.NewTool("give", "Returns a value of some kind.", give),
			executa.NewTool("fail", "Fails.", fail),
			executa.NewTool("context", "Describes the call.", describeCall),
			executa.NewTool("progress", "Reports progress.", progress),
			executa.NewTool("call", "Makes any reverse call.", call),
			executa.NewTool("sample", "Samples the model.", sample),
			executa.NewTool("extract", "Asks for structured output.", extract),
			executa.NewTool("think", "Samples with thinking.", think),
			executa.NewTool("complete", "Asks for one agent turn.", complete),
			executa.NewTool("kv_get", "Reads a key.", kvGet),
			executa.NewTool("kv_set", "Writes a key.", kvSet),
			executa.NewTool("kv_delete", "Deletes a key.", kvDelete),
			executa.NewTool("kv_list", "Lists keys.", kvList),
			executa.NewTool("kv_quota", "Reads the quota.", kvQuota),
			executa.NewTool("file_write", "Writes a file.", fileWrite),
			executa.NewTool("file_read", "Reads a file.", fileRead),
			executa.NewTool("file_list", "Lists files.", fileList),
			executa.NewTool("file_delete", "Deletes a file.", fileDelete),
			executa.NewTool("file_copy", "Streams a file into another, or into an upload.", fileCopy),
			executa.NewTool("upload", "Uploads a file.", upload),
			executa.NewTool("embed", "Embeds texts.", embed),
			executa.NewTool("image", "Generates or edits an image.", image),
			executa.NewTool("web_search", "Searches the web.", webSearch),
			executa.NewTool("web_fetch", "Reads pages.", webFetch),
			executa.NewTool("web_image", "Finds and fetches an image.", webImage),
			executa.NewTool("agent", "Takes a session through its life.", agent),
			executa.NewTool("agent_list", "Lists sessions.", agentList),
			executa.NewTool("http", "Makes an HTTP request.", fetch),
			executa.NewTool("http_pipe", "Streams one response into another request.", pipe),
			executa.NewTool("http_cancel", "Cancels a request within its body.", cancelFetch),
		},
	})
}

// orNull turns the zero value, by which Go says "absent", into null.
func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

func collect[T any](items []T, pick func(T) any) []any {
	picked := []any{}
	for _, item := range items {
		picked = append(picked, pick(item))
	}
	return picked
}
