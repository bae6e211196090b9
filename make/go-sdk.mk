# The Go SDK, and the guests that use it.
GO_SDK_MODULES := guest-sdk/go tests/conformance/go examples/route

lint:: go-toolchain
	gofmt -d $(GO_SDK_MODULES) guest-sdk/templates/go
	go -C guest-sdk/go vet ./... ./testdata/plain
	for module in $(GO_SDK_MODULES); do GOOS=wasip1 GOARCH=wasm go -C $$module vet ./... || exit; done

test:: go-toolchain
	go -C guest-sdk/go test ./...
