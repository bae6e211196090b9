package http

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"io"
	"net/http/httptrace"
	"runtime"
	"strings"
	"time"
)

// How long a response is kept from the program, for the start of a small body.
const executaBodyPatience = time.Millisecond

func executaReadResponse(t *Transport, req *Request, door *executaDoor, trace *httptrace.ClientTrace) (*Response, error) {
	piece := executaPieces.Get().(*[executaPieceBytes]byte)
	defer executaPieces.Put(piece)
	head, early, err := executaReadHead(door, piece[:], t.MaxResponseHeaderBytes, trace)
	if err != nil {
		return nil, err
	}
	response, length, err := executaParseHead(head, req)
	if err != nil {
		return nil, err
	}
	if req.URL.Scheme == "https" {
		response.TLS = &tls.ConnectionState{HandshakeComplete: true, ServerName: req.URL.Hostname()}
	}
	if length == 0 {
		door.release(io.EOF)
		return response, nil
	}

	// A small body is mostly right behind its head, and then needs no goroutine. A failure shows again at the next read.
	if int64(len(early)) < length && length <= int64(cap(early)) {
		rest := early[len(early):length]
		count, err := door.readArrived(rest)
		if count == 0 && err == nil && door.awaitInPlace(executaBodyPatience) {
			count, _ = door.readArrived(rest)
		}
		early = early[:len(early)+count]
	}
	arrived := bytes.NewReader(bytes.Clone(early))
	if length > 0 && arrived.Size() >= length {
		door.release(io.EOF)
		response.Body = &executaBody{content: &executaCounted{arrived, length}}
		return response, nil
	}

	content := io.MultiReader(arrived, door)
	if length > 0 {
		content = &executaCounted{content, length}
	}
	door.share()
	ahead := executaReadAhead(content, door.release)
	response.Body = &executaBody{content: ahead, ahead: ahead}
	runtime.SetFinalizer(response.Body, (*executaBody).Close)
	return response, nil
}

// executaCounted is a body of a known length.
type executaCounted struct {
	source io.Reader
	left   int64
}

// Read gives the end together with the last bytes, as it does natively.
func (c *executaCounted) Read(buffer []byte) (int, error) {
	if c.left == 0 {
		return 0, io.EOF
	}
	count, err := c.source.Read(buffer[:min(int64(len(buffer)), c.left)])
	if c.left -= int64(count); c.left == 0 {
		return count, io.EOF
	} else if err == io.EOF {
		return count, io.ErrUnexpectedEOF
	}
	return count, err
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
	if !hasBody || !strings.EqualFold(response.Header.get("Content-Encoding"), "gzip") {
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
