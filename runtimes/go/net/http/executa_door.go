package http

// The host's side of a request: a descriptor that takes its body and gives its response.

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

const executaErrorBytes = 8 << 10

//go:wasmimport executa_http_v1 send
//go:noescape
func executaSend(head unsafe.Pointer, headLength, hasBody uint32, fd unsafe.Pointer) uint32

//go:wasmimport executa_http_v1 finish
func executaFinish(fd uint32) uint32

//go:wasmimport executa_http_v1 error
//go:noescape
func executaFailure(fd uint32, text unsafe.Pointer, capacity uint32, length unsafe.Pointer) uint32

// It is runtime/executa_wait.go's, or nil.
//
//go:linkname executaAwaitInPlace runtime.executaAwaitInPlace
var executaAwaitInPlace func(fd int32, nanoseconds int64) (isReadable bool)

// executaDoor is one goroutine's, and a bare descriptor, until it is shared. Most requests end before that.
type executaDoor struct {
	fd      int
	request *Request
	// Why it was closed, or nil while it is open.
	cause error

	// These are set once it is shared.
	file         *os.File
	closed       chan struct{}
	stopWatching func() bool
}

func executaOpen(req *Request, head []byte, hasBody bool) (*executaDoor, error) {
	if err := executaTakePlace(req.Context()); err != nil {
		return nil, err
	}
	var fd, flag uint32
	if hasBody {
		flag = 1
	}
	if errno := executaSend(unsafe.Pointer(&head[0]), uint32(len(head)), flag, unsafe.Pointer(&fd)); errno != 0 {
		<-executaPlaces
		return nil, os.NewSyscallError("net/http: send", syscall.Errno(errno))
	}
	door := &executaDoor{fd: int(fd), request: req}
	if req.Cancel != nil {
		door.share()
	}
	return door, nil
}

// share lets goroutines park on the door and close it, and has it close when its request is cancelled.
func (d *executaDoor) share() {
	if d.file != nil {
		return
	}
	d.file, d.closed = os.NewFile(uintptr(d.fd), "http"), make(chan struct{})
	ctx := d.request.Context()
	d.stopWatching = context.AfterFunc(ctx, func() { d.close(context.Cause(ctx)) })
	if cancel := d.request.Cancel; cancel != nil {
		go func() {
			select {
			case <-cancel:
				// Client.Timeout uses both ways where a RoundTripper wraps this one.
				if deadline, has := ctx.Deadline(); has && !time.Now().Before(deadline) {
					d.close(context.DeadlineExceeded)
				}
				d.close(errRequestCanceled)
			case <-d.closed:
			}
		}()
	}
}

// release closes the door, and ends the watch on its request.
func (d *executaDoor) release(cause error) {
	if d.stopWatching != nil {
		d.stopWatching()
	}
	d.close(cause)
}

// close cancels the request, and makes reads and writes fail with the first cause given.
func (d *executaDoor) close(cause error) {
	// No other goroutine runs between these two steps.
	if d.cause != nil {
		return
	}
	d.cause = cause
	if d.file == nil {
		syscall.Close(d.fd)
	} else {
		close(d.closed)
		d.file.Close()
	}
	<-executaPlaces
}

func (d *executaDoor) Read(buffer []byte) (count int, err error) {
	if d.file == nil && d.awaitInPlace(math.MaxInt64) {
		count, err = d.readArrived(buffer)
	}
	if count == 0 && err == nil {
		d.share()
		count, err = d.file.Read(buffer)
	}
	switch {
	case err == nil:
	case errors.Is(err, os.ErrClosed):
		err = d.cause
	case errors.Is(err, syscall.EIO):
		err = d.failure()
	}
	return count, err
}

// awaitInPlace reports whether there is more to read. It may give up at any time.
func (d *executaDoor) awaitInPlace(limit time.Duration) bool {
	// Only another goroutine or a timer can still cancel the request, and either ends that wait.
	return executaAwaitInPlace != nil && d.cause == nil && d.request.Context().Err() == nil &&
		executaAwaitInPlace(int32(d.fd), int64(limit))
}

// readArrived never waits, and may give nothing.
func (d *executaDoor) readArrived(buffer []byte) (int, error) {
	if d.cause != nil {
		return 0, os.ErrClosed
	}
	count, err := syscall.Read(d.fd, buffer)
	switch {
	case err == syscall.EAGAIN:
		return 0, nil
	case err != nil:
		return 0, err
	case count == 0:
		return 0, io.EOF
	}
	return count, nil
}

func (d *executaDoor) Write(bytes []byte) (int, error) {
	count, err := d.file.Write(bytes)
	if err != nil {
		err = executaErrBodyUnwanted
	}
	return count, err
}

// executaErrBodyUnwanted is no failure in itself: reading tells how the request went.
var executaErrBodyUnwanted = errors.New("net/http: the request takes no more of its body")

func (d *executaDoor) finish() {
	d.whileOpen(func(fd uint32) { executaFinish(fd) })
}

func (d *executaDoor) failure() error {
	text, length := make([]byte, executaErrorBytes), uint32(0)
	d.whileOpen(func(fd uint32) {
		executaFailure(fd, unsafe.Pointer(&text[0]), executaErrorBytes, unsafe.Pointer(&length))
	})
	if length == 0 && d.cause != nil {
		return d.cause
	}
	kind, message, _ := strings.Cut(string(text[:length]), " ")
	return &executaHostError{kind, message}
}

// Once the descriptor is closed, its number may be another request's.
func (d *executaDoor) whileOpen(use func(fd uint32)) {
	if d.cause == nil {
		use(uint32(d.fd))
	}
}
