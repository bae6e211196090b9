package main

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"net/http"
	"time"

	"executa"
	"executa/executahttp"
)

type fetchArgs struct {
	URL       string `json:"url" description:"An argument."`
	Method    string `json:"method,omitzero" description:"An argument."`
	BodyHex   string `json:"body_hex,omitzero" description:"An argument."`
	TimeoutMs int    `json:"timeout_ms,omitzero" description:"An argument."`
}

func fetch(ctx *executa.Context, args fetchArgs) (object, error) {
	body, err := hex.DecodeString(args.BodyHex)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, args.Method, args.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("X-Test", "yes")
	if token, ok := ctx.Credential("API_TOKEN"); ok {
		request.Header.Set("Authorization", token)
	}
	client := http.Client{Transport: executahttp.Transport{}, Timeout: time.Duration(args.TimeoutMs) * time.Millisecond}
	response, err := client.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
	}
	if refusal := (*executa.CallError)(nil); errors.As(err, &refusal) {
		return object{"code": refusal.Code, "message": refusal.Message}, nil
	} else if errors.Is(err, context.DeadlineExceeded) {
		return object{"timed_out": true}, nil
	} else if err != nil {
		return nil, err
	}
	return object{"status": response.StatusCode, "reply": orNull(response.Header.Get("X-Reply")), "body_hex": hex.EncodeToString(body)}, nil
}

type pipeArgs struct {
	Source string `json:"source" description:"An argument."`
	Target string `json:"target" description:"An argument."`
}

func pipe(ctx *executa.Context, args pipeArgs) (object, error) {
	source, err := send(ctx, "GET", args.Source, nil)
	if err != nil {
		return nil, err
	}
	return status(send(ctx, "POST", args.Target, source.Body))
}

type cancelArgs struct {
	URL  string `json:"url" description:"An argument."`
	Then string `json:"then" description:"An argument."`
}

func cancelFetch(ctx *executa.Context, args cancelArgs) (object, error) {
	first, cancel := context.WithCancel(ctx)
	response, err := send(first, "GET", args.URL, nil)
	if err == nil {
		_, err = io.ReadFull(response.Body, make([]byte, 1))
	}
	cancel()
	if err != nil {
		return nil, err
	}
	return status(send(ctx, "GET", args.Then, nil))
}

func send(ctx context.Context, method, url string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	return executahttp.Client.Do(request)
}

func status(response *http.Response, err error) (object, error) {
	if err != nil {
		return nil, err
	}
	return object{"status": response.StatusCode}, response.Body.Close()
}
