package http

import (
	"bufio"
	"compress/gzip"
	"crypto/tls"
	"fmt"
	"io"
	"math"
	"net/http/httptrace"
	"runtime"
	"strings"
)

func executaReadResponse(t *Transport, req *Request, door *executaDoor, release func(error), trace *httptrace.ClientTrace) (*Response, error) {
	limited := &io.LimitedReader{R: door, N: math.MaxInt64}
	if t.MaxResponseHeaderBytes > 0 {
		limited.N = t.MaxResponseHeaderBytes
	}
	buffered := bufio.NewReader(limited)
	if _, err := buffered.Peek(1); err != nil {
		return nil, err
	}
	if trace.GotFirstResponseByte != nil {
		trace.GotFirstResponseByte()
	}
	response, err := ReadResponse(buffered, req)
	if err != nil && limited.N <= 0 {
		return nil, fmt.Errorf("net/http: the response's headers exceeded %d bytes", t.MaxResponseHeaderBytes)
	} else if err != nil {
		return nil, err
	}
	limited.N = math.MaxInt64

	if req.URL.Scheme == "https" {
		response.TLS = &tls.ConnectionState{HandshakeComplete: true, ServerName: req.URL.Hostname()}
	}
	if response.ContentLength < 0 {
		// ReadResponse takes a body with no length for one that ends with its connection.
		response.Close = req.Close
	}
	switch {
	case response.Body == NoBody:
		release(io.EOF)
	case response.ContentLength >= 0 && int64(buffered.Buffered()) >= response.ContentLength:
		release(io.EOF)
		response.Body = &executaBody{content: response.Body}
	default:
		ahead := executaReadAhead(response.Body, release)
		response.Body = &executaBody{content: ahead, ahead: ahead}
		runtime.SetFinalizer(response.Body, (*executaBody).Close)
	}
	return response, nil
}

// executaBody is held only by the program, so the collector finds one that is never closed.
type executaBody struct {
	content  io.Reader
	ahead    *executaAhead // Or nil, where all of it came with the head.
	isClosed bool
}

func (b *executaBody) Read(buffer []byte) (int, error) {
	if b.isClosed {
		return 0, errReadOnClosedResBody
	}
	defer runtime.KeepAlive(b)
	return b.content.Read(buffer)
}

func (b *executaBody) Close() error {
	b.isClosed = true
	if b.ahead != nil {
		runtime.SetFinalizer(b, nil)
		b.ahead.close()
	}
	return nil
}

func executaDecompress(response *Response) {
	compressed, hasBody := response.Body.(*executaBody)
	if !hasBody || !strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") {
		return
	}
	compressed.content = &executaGunzip{compressed: compressed.content}
	response.ContentLength, response.Uncompressed = -1, true
	delete(response.Header, "Content-Encoding")
	delete(response.Header, "Content-Length")
}

// executaGunzip waits for the stream's header only at the first read.
type executaGunzip struct {
	compressed io.Reader
	plain      *gzip.Reader
	failure    error
}

func (g *executaGunzip) Read(buffer []byte) (int, error) {
	if g.plain == nil && g.failure == nil {
		g.plain, g.failure = gzip.NewReader(g.compressed)
	}
	if g.failure != nil {
		return 0, g.failure
	}
	return g.plain.Read(buffer)
}
