package runtime

// Go has no preemption on wasm, so a goroutine that only computes would keep every timer from firing. One that polls a
// channel or a context gives the others a turn.

const (
	// How long a goroutine keeps the thread while it polls, in nanoseconds.
	executaTurn = 1e6
	// Asking the host for events costs far more than a turn.
	executaEventsEvery = 10e6
	// The clock costs more than a poll, so where polls are closer than this, only one in executaStride reads it.
	executaTightLoop = 2e3
	executaStride    = 16
)

var executaPolls struct {
	schedtick               uint32
	unclocked, stride       int64
	clocked, turn, lastAsks int64
}

func executaPoll() {
	polls, gp := &executaPolls, getg()
	if gp != gp.m.curg || !canPreemptM(gp.m) {
		return
	}
	tick := gp.m.p.ptr().schedtick
	polls.unclocked++
	if polls.unclocked < polls.stride && tick == polls.schedtick {
		return
	}
	now := nanotime()
	polls.stride = 1
	if tick == polls.schedtick && now-polls.clocked < polls.unclocked*executaTightLoop {
		polls.stride = executaStride
	}
	polls.schedtick, polls.unclocked, polls.clocked = tick, 0, now
	if now-polls.turn < executaTurn {
		return
	}
	polls.turn = now
	if now-polls.lastAsks >= executaEventsEvery {
		polls.lastAsks = now
		systemstack(executaAskForEvents)
	}
	// Now and then the scheduler picks the goroutine that has just yielded, but never twice in a row.
	Gosched()
	Gosched()
	polls.turn = nanotime()
}

// The scheduler itself asks only when nothing can run.
func executaAskForEvents() {
	if netpollinited() && netpollAnyWaiters() {
		woken, waiters := netpoll(0)
		injectglist(&woken)
		netpollAdjustWaiters(waiters)
	}
}
