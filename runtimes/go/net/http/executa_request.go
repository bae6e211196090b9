package http

import (
	"bytes"
	"context"
	"errors"
	"net/http/httptrace"
	"strconv"
	"strings"
	"time"
)

func executaRoundTrip(t *Transport, req *Request) (*Response, error) {
	// It finds out whether a body of unknown length is empty, and holds the body to a known one.
	body, err := newTransferWriter(req)
	if err == nil {
		err = executaCheck(req)
	}
	if err != nil {
		req.closeBody()
		return nil, err
	}
	wantsGzip := !t.DisableCompression && req.Method != MethodHead &&
		req.Header.Get("Accept-Encoding") == "" && req.Header.Get("Range") == ""
	hasBody := body.Body != nil && body.ContentLength != 0
	door, err := executaOpen(req.Context(), executaHead(req, body, wantsGzip), hasBody)
	if err != nil {
		req.closeBody()
		return nil, err
	}
	release := executaCloseOnCancel(door, req)

	trace := httptrace.ContextClientTrace(req.Context())
	if trace == nil {
		trace = &httptrace.ClientTrace{}
	}
	if trace.WroteHeaders != nil {
		trace.WroteHeaders()
	}
	answered := make(chan struct{})
	defer close(answered)
	if hasBody || t.ResponseHeaderTimeout > 0 {
		go func() {
			executaSendBody(door, body, hasBody, trace)
			executaLimitWait(door, t.ResponseHeaderTimeout, answered)
		}()
	} else {
		executaSendBody(door, body, false, trace)
	}

	response, err := executaReadResponse(t, req, door, release, trace)
	if err != nil {
		release(err)
		return nil, executaNativeError(err, req.URL)
	}
	if wantsGzip {
		executaDecompress(response)
	}
	return response, nil
}

func executaCheck(req *Request) error {
	switch {
	case req.Method == MethodConnect:
		return executaUnsupported("CONNECT")
	case isProtocolSwitchHeader(req.Header):
		return executaUnsupported("an upgrade to " + req.Header.Get("Upgrade"))
	case len(req.Trailer) > 0:
		return executaUnsupported("trailers")
	case stringContainsCTLByte(req.URL.Host + req.URL.RequestURI() + req.Host):
		return errors.New("net/http: the request's URL or Host has a control character")
	}
	return nil
}

func executaHead(req *Request, body *transferWriter, wantsGzip bool) []byte {
	target := req.URL.RequestURI()
	if !strings.HasPrefix(req.URL.Opaque, "//") {
		target = req.URL.Scheme + "://" + req.URL.Host + target
	}
	head := bytes.NewBufferString(body.Method + " " + strings.ReplaceAll(target, " ", "%20") + "\r\n")

	derived := Header{}
	if req.Host != "" && req.Host != req.URL.Host {
		derived.Set("Host", req.Host)
	}
	if !req.Header.has("User-Agent") {
		derived.Set("User-Agent", defaultUserAgent)
	} else if agent := req.Header.Get("User-Agent"); agent != "" {
		derived.Set("User-Agent", agent)
	}
	if body.shouldSendContentLength() {
		derived.Set("Content-Length", strconv.FormatInt(body.ContentLength, 10))
	}
	if wantsGzip {
		derived.Set("Accept-Encoding", "gzip")
	}
	derived.Write(head)
	req.Header.WriteSubset(head, reqWriteExcludeHeader)
	return head.Bytes()
}

// executaCloseOnCancel gives the function that closes the door and ends the watch.
func executaCloseOnCancel(door *executaDoor, req *Request) (release func(cause error)) {
	ctx := req.Context()
	stop := context.AfterFunc(ctx, func() { door.close(context.Cause(ctx)) })
	if cancel := req.Cancel; cancel != nil {
		go func() {
			select {
			case <-cancel:
				// Client.Timeout uses both ways where a RoundTripper wraps this one.
				if deadline, has := ctx.Deadline(); has && !time.Now().Before(deadline) {
					door.close(context.DeadlineExceeded)
				}
				door.close(errRequestCanceled)
			case <-door.closed:
			}
		}()
	}
	return func(cause error) {
		stop()
		door.close(cause)
	}
}

func executaSendBody(door *executaDoor, body *transferWriter, hasBody bool, trace *httptrace.ClientTrace) {
	// The host frames the body.
	body.TransferEncoding = nil
	err := body.writeBody(door)
	switch {
	case err == nil && hasBody:
		door.finish()
	case err != nil && !errors.Is(err, executaErrBodyUnwanted):
		door.close(err)
	}
	if trace.WroteRequest != nil {
		trace.WroteRequest(httptrace.WroteRequestInfo{Err: err})
	}
}

func executaLimitWait(door *executaDoor, limit time.Duration, answered <-chan struct{}) {
	if limit <= 0 {
		return
	}
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-answered:
	}
	select {
	case <-answered:
	default:
		door.close(errTimeout)
	}
}
