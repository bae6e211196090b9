package http

import (
	"bytes"
	"errors"
	"net/http/httptrace"
	"strconv"
	"strings"
	"time"
)

// Enough for most heads.
const executaHeadBytes = 256

var executaNoTrace httptrace.ClientTrace

func executaRoundTrip(route *executaRoute, req *Request) (*Response, error) {
	t := route.transport
	// It finds out whether a body of unknown length is empty, and holds the body to a known one.
	body, err := newTransferWriter(req)
	target := req.URL.RequestURI()
	if err == nil {
		err = executaCheck(req, target)
	}
	if err != nil {
		req.closeBody()
		return nil, err
	}
	wantsGzip := !t.DisableCompression && req.Method != MethodHead &&
		req.Header.get("Accept-Encoding") == "" && req.Header.get("Range") == ""
	hasBody := body.Body != nil && body.ContentLength != 0
	door, err := executaOpen(req, executaHead(req, target, body, wantsGzip, route.connectMillis()), hasBody)
	if err != nil {
		req.closeBody()
		return nil, err
	}

	trace := httptrace.ContextClientTrace(req.Context())
	if trace == nil {
		trace = &executaNoTrace
	}
	if trace.WroteHeaders != nil {
		trace.WroteHeaders()
	}
	if hasBody || t.ResponseHeaderTimeout > 0 {
		answered := make(chan struct{})
		defer close(answered)
		door.share()
		go func() {
			executaSendBody(door, body, hasBody, trace)
			executaLimitWait(door, t.ResponseHeaderTimeout, answered)
		}()
	} else {
		executaSendBody(door, body, false, trace)
	}

	response, err := executaReadResponse(t, req, door, trace)
	if err != nil {
		door.release(err)
		return nil, executaNativeError(err, req.URL, route.handshakeLimit > 0)
	}
	if wantsGzip {
		executaDecompress(response)
	}
	return response, nil
}

func executaCheck(req *Request, target string) error {
	switch {
	case req.Method == MethodConnect:
		return executaUnsupported("CONNECT")
	case isProtocolSwitchHeader(req.Header):
		return executaUnsupported("an upgrade to " + req.Header.Get("Upgrade"))
	case len(req.Trailer) > 0:
		return executaUnsupported("trailers")
	case stringContainsCTLByte(target) || stringContainsCTLByte(req.URL.Host) || stringContainsCTLByte(req.Host):
		return errors.New("net/http: the request's URL or Host has a control character")
	}
	return nil
}

func executaHead(req *Request, target string, body *transferWriter, wantsGzip bool, connectMillis int64) []byte {
	head := append(append(make([]byte, 0, executaHeadBytes), body.Method...), ' ')
	if !strings.HasPrefix(req.URL.Opaque, "//") {
		target = req.URL.Scheme + "://" + req.URL.Host + target
	}
	head = append(append(head, strings.ReplaceAll(target, " ", "%20")...), "\r\n"...)

	// Neither the checks of the Transport nor executaCheck let a line break into these values.
	add := func(start, value string) { head = append(append(append(head, start...), value...), "\r\n"...) }
	if connectMillis > 0 {
		add(":connect-timeout-ms: ", strconv.FormatInt(connectMillis, 10))
	}
	if wantsGzip {
		add("Accept-Encoding: ", "gzip")
	}
	if body.shouldSendContentLength() {
		add("Content-Length: ", strconv.FormatInt(body.ContentLength, 10))
	}
	if req.Host != "" && req.Host != req.URL.Host {
		add("Host: ", req.Host)
	}
	if !req.Header.has("User-Agent") {
		add("User-Agent: ", defaultUserAgent)
	} else if agent := req.Header.get("User-Agent"); agent != "" {
		add("User-Agent: ", agent)
	}
	if len(req.Header) == 0 {
		return head
	}
	whole := bytes.NewBuffer(head)
	req.Header.WriteSubset(whole, reqWriteExcludeHeader)
	return whole.Bytes()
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
