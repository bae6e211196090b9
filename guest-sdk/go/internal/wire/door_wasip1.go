package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"
)

// IsNative says that there is no host to make requests.
const IsNative = false

const (
	pieceBytes    = 64 << 10
	maxErrorBytes = 8 << 10
)

//go:wasmimport executa_http_v1 send
//go:noescape
func hostSend(head *byte, headLength, hasBody uint32, fd *uint32) uint32

//go:wasmimport executa_http_v1 finish
func hostFinish(fd uint32) uint32

//go:wasmimport executa_http_v1 error
//go:noescape
func hostError(fd uint32, buffer *byte, capacity uint32, length *uint32) uint32

// exchange is one request's descriptor. Its Read gives the response's head, and then its body.
type exchange struct {
	ctx  context.Context
	file *os.File

	mutex sync.Mutex
	cause error // Why the file was closed.
}

// send makes a request for the invoke with that id. It ends with ctx.
func send(ctx context.Context, invokeID string, request Request) (Response, error) {
	e, err := begin(ctx, invokeID, request)
	if err != nil || request.Length == 0 {
		request.CloseBody()
	} else {
		go e.upload(request)
	}
	if err != nil {
		return Response{}, err
	}
	stop := context.AfterFunc(ctx, func() { e.end(ctx.Err()) })
	body := &body{reader: bufio.NewReader(e), exchange: e, stop: stop}
	response, err := readHead(body.reader)
	if err != nil {
		body.Close()
		return Response{}, err
	}
	response.Body = body
	return response, nil
}

func begin(ctx context.Context, invokeID string, request Request) (*exchange, error) {
	head, err := request.head(invokeID)
	if err = unlessEnded(ctx, err); err != nil {
		return nil, err
	}
	var hasBody, fd uint32
	if request.Length != 0 {
		hasBody = 1
	}
	if errno := syscall.Errno(hostSend(&head[0], uint32(len(head)), hasBody, &fd)); errno != 0 {
		return nil, &failure{"failed", fmt.Sprintf("the request can't begin (%v); close each response's body", errno)}
	}
	return &exchange{ctx: ctx, file: os.NewFile(uintptr(fd), "http")}, nil
}

// upload runs beside the reading, since a server may answer before it has the whole body.
func (e *exchange) upload(request Request) {
	defer request.CloseBody()
	buffer, sent := make([]byte, pieceBytes), int64(0)
	for {
		count, err := request.Body.Read(buffer)
		sent += int64(count)
		if request.Length > 0 && (sent > request.Length || err == io.EOF && sent < request.Length) {
			err = &failure{"failed", fmt.Sprintf("the request's body does not have its stated length of %d bytes", request.Length)}
		}
		if err != nil && err != io.EOF {
			e.end(err)
			return
		}
		if count > 0 {
			if _, err := e.file.Write(buffer[:count]); err != nil {
				return // Reading says why.
			}
		}
		if err == io.EOF {
			e.use(func(fd uint32) { hostFinish(fd) })
			return
		}
	}
}

func (e *exchange) Read(buffer []byte) (int, error) {
	// While bytes keep coming nothing else runs, so nothing else would notice.
	if err := e.ctx.Err(); err != nil {
		e.end(err)
	}
	count, err := e.file.Read(buffer)
	if errors.Is(err, syscall.EIO) {
		e.end(e.hostFailure())
	}
	if err != nil && err != io.EOF {
		err = e.end(&failure{"failed", err.Error()})
	}
	return count, err
}

func (e *exchange) hostFailure() error {
	var length uint32
	text := make([]byte, maxErrorBytes)
	e.use(func(fd uint32) { hostError(fd, &text[0], maxErrorBytes, &length) })
	kind, message, _ := strings.Cut(string(text[:length]), " ")
	return &failure{kind, message}
}

// use does nothing once the file is closed, when its number may be another request's.
func (e *exchange) use(action func(fd uint32)) {
	if raw, err := e.file.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) { action(uint32(fd)) })
	}
}

// end cancels the request, and returns the first cause that was given.
func (e *exchange) end(cause error) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.cause == nil {
		e.cause = cause
		e.file.Close()
	}
	return e.cause
}

type body struct {
	reader   *bufio.Reader
	exchange *exchange
	stop     func() bool
	isWhole  bool
}

func (b *body) Read(buffer []byte) (int, error) {
	if b.isWhole {
		return 0, io.EOF
	}
	count, err := b.reader.Read(buffer)
	if b.isWhole = err == io.EOF; b.isWhole {
		// As with net/http, a body that was read to its end holds nothing.
		b.Close()
	}
	return count, err
}

func (b *body) Close() error {
	b.stop()
	b.exchange.end(errors.New("read on closed response body"))
	return nil
}
