package http

// Natively the system takes in a body that the program has not read yet. Here it would keep one of the few places, and a
// program that collects responses before it reads them would wait for ever.

import (
	"bytes"
	"io"
	"sync"
)

const (
	executaAheadBytes = 512 << 10
	executaPieceBytes = 64 << 10
)

var executaPieces = sync.Pool{New: func() any { return new([executaPieceBytes]byte) }}

type executaAhead struct {
	lock    sync.Mutex
	changed sync.Cond
	unread  bytes.Buffer
	// What follows the unread bytes.
	end     error
	release func(error)
}

// executaReadAhead calls release once the source has ended, or is no longer wanted.
func executaReadAhead(source io.Reader, release func(error)) *executaAhead {
	ahead := &executaAhead{release: release}
	ahead.changed.L = &ahead.lock
	go func() {
		piece := executaPieces.Get().(*[executaPieceBytes]byte)
		defer executaPieces.Put(piece)
		for {
			count, err := source.Read(piece[:])
			if !ahead.add(piece[:count], executaNativeBodyError(err)) {
				break
			}
		}
		release(ahead.end)
	}()
	return ahead
}

// add waits until there is room for more, and reports whether more can come.
func (a *executaAhead) add(piece []byte, end error) bool {
	a.lock.Lock()
	defer a.lock.Unlock()
	if a.end == nil {
		a.unread.Write(piece)
		a.end = end
		a.changed.Broadcast()
	}
	for a.end == nil && a.unread.Len() >= executaAheadBytes {
		a.changed.Wait()
	}
	return a.end == nil
}

func (a *executaAhead) Read(buffer []byte) (int, error) {
	a.lock.Lock()
	defer a.lock.Unlock()
	for a.end == nil && a.unread.Len() == 0 && len(buffer) > 0 {
		a.changed.Wait()
	}
	count, _ := a.unread.Read(buffer)
	if a.unread.Len() > 0 {
		return count, nil
	}
	a.changed.Broadcast()
	return count, a.end
}

func (a *executaAhead) close() {
	a.lock.Lock()
	a.unread, a.end = bytes.Buffer{}, errReadOnClosedResBody
	a.changed.Broadcast()
	a.lock.Unlock()
	a.release(errReadOnClosedResBody)
}
