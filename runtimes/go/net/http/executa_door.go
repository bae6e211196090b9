package http

// The host's side of a request: a descriptor that takes its body and gives its response.

import (
	"context"
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
	"unsafe"
)

const (
	// As many as the host has under way. The rest wait here, where that does not count as the server's silence.
	executaMaxOpen    = 16
	executaErrorBytes = 8 << 10
	// How long requests wait for a place before the collector looks for responses that the program never closed.
	executaLeakPatience = 500 * time.Millisecond
)

//go:wasmimport executa_http_v1 send
//go:noescape
func executaSend(head unsafe.Pointer, headLength, hasBody uint32, fd unsafe.Pointer) uint32

//go:wasmimport executa_http_v1 finish
func executaFinish(fd uint32) uint32

//go:wasmimport executa_http_v1 error
//go:noescape
func executaFailure(fd uint32, text unsafe.Pointer, capacity uint32, length unsafe.Pointer) uint32

var (
	executaPlaces = make(chan struct{}, executaMaxOpen)
	// Only the goroutine that holds it looks for leaks.
	executaLeakHunt = make(chan struct{}, 1)
)

type executaDoor struct {
	file    *os.File
	closing sync.Once
	closed  chan struct{}
	// Why it was closed.
	cause error
}

func executaOpen(ctx context.Context, head []byte, hasBody bool) (*executaDoor, error) {
	if err := executaTakePlace(ctx); err != nil {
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
	return &executaDoor{file: os.NewFile(uintptr(fd), "http"), closed: make(chan struct{})}, nil
}

func executaTakePlace(ctx context.Context) error {
	hunt, wait := executaLeakHunt, executaLeakPatience
	var patience <-chan time.Time
	for {
		select {
		case executaPlaces <- struct{}{}:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case hunt <- struct{}{}:
			defer func() { <-executaLeakHunt }()
			hunt, patience = nil, time.After(wait)
		case <-patience:
			runtime.GC()
			wait *= 2
			patience = time.After(wait)
		}
	}
}

// close cancels the request, and makes reads and writes fail with the first cause given.
func (d *executaDoor) close(cause error) {
	d.closing.Do(func() {
		d.cause = cause
		close(d.closed)
		d.file.Close()
		<-executaPlaces
	})
}

func (d *executaDoor) Read(buffer []byte) (int, error) {
	count, err := d.file.Read(buffer)
	switch {
	case errors.Is(err, os.ErrClosed):
		err = d.cause
	case errors.Is(err, syscall.EIO):
		err = d.failure()
	}
	return count, err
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
	if raw, err := d.file.SyscallConn(); err == nil {
		raw.Control(func(fd uintptr) { use(uint32(fd)) })
	}
}
