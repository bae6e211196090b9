package main

import (
	"context"
	"os"
	"runtime/debug"
	"time"
)

const mebibyte = 1 << 20

type link struct {
	next *link
	_    [15]int64
}

var kept [][]byte

func init() {
	alike["zones"] = func(servers) any {
		noon := time.Date(2025, 7, 1, 12, 0, 0, 0, time.UTC)
		_, err := time.LoadLocation("Nowhere/Land")
		return []string{
			noon.Local().String(), time.Local.String(), time.Date(2025, 1, 1, 0, 0, 0, 0, time.Local).String(),
			noon.In(must(time.LoadLocation("Asia/Kolkata"))).String(), err.Error(),
		}
	}
	alike["busy_loops"] = func(servers) any {
		var ends []any
		for _, isOver := range []func(context.Context) bool{
			func(ctx context.Context) bool { return ctx.Err() != nil },
			func(ctx context.Context) bool { return context.Cause(ctx) != nil },
			func(ctx context.Context) bool { return isReady(ctx.Done()) },
			isDoneBeforeWork,
		} {
			timed, cancel := context.WithTimeout(background, brief)
			ctx, cancelChild := context.WithCancel(timed)
			for !isOver(ctx) {
			}
			ends = append(ends, ctx.Err().Error())
			cancelChild()
			cancel()
		}
		stopped := make(chan struct{})
		go func() { time.Sleep(brief); close(stopped) }()
		for !isReady(stopped) {
		}
		for timer := time.After(brief); !isReady(timer); {
		}
		return ends
	}
	released := make(chan struct{})
	sandboxOnly["spin"] = func(servers) any {
		println("spinning")
		for !isReady(released) {
		}
		return "released"
	}
	sandboxOnly["release"] = func(servers) any { close(released); return nil }

	// These two are for a memory of 100 MiB.
	sandboxOnly["heap_of_pointers"] = func(servers) any {
		chains := make([]*link, 60)
		for n := range 3 * len(chains) {
			chains[n%len(chains)] = nil
			for range mebibyte / 128 {
				chains[n%len(chains)] = &link{next: chains[n%len(chains)]}
			}
		}
		return len(chains)
	}
	sandboxOnly["heap_of_blocks"] = func(servers) any {
		kept = make([][]byte, 2)
		for n := range 12 {
			kept[n%2] = make([]byte, 26*mebibyte)
		}
		kept = nil
		return 52
	}
	sandboxOnly["memory_limit"] = func(servers) any {
		return object{"variable": os.Getenv("GOMEMLIMIT"), "mebibytes": debug.SetMemoryLimit(-1) / mebibyte}
	}
}

func isReady[T any](channel <-chan T) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// isDoneBeforeWork selects among channels of which one is always ready.
func isDoneBeforeWork(ctx context.Context) bool {
	work := make(chan struct{})
	close(work)
	select {
	case <-ctx.Done():
		return true
	case <-work:
		return false
	}
}
