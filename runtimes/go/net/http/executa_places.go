package http

// The places of the requests that are under way.

import (
	"context"
	"runtime"
	"time"
)

const (
	// As many as the host has under way. The rest wait here, where that does not count as the server's silence.
	executaMaxOpen = 16
	// How long requests wait for a place before the collector looks for responses that the program never closed.
	executaLeakPatience = 500 * time.Millisecond
)

var (
	executaPlaces = make(chan struct{}, executaMaxOpen)
	// Only the goroutine that holds it looks for leaks.
	executaLeakHunt = make(chan struct{}, 1)
)

func executaTakePlace(ctx context.Context) error {
	select {
	case executaPlaces <- struct{}{}:
		return nil
	default:
	}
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
