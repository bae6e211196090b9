package runtime

// On wasm, a goroutine that parks unwinds its whole stack, and rewinds it later. One that has the program to itself can
// wait for the host where it stands.

import "unsafe"

// A variable, so that net/http finds nil where the build has left this file out.
//
//go:linkname executaAwaitInPlace
var executaAwaitInPlace = executaAwait

var (
	executaSubscriptions []subscription
	executaEvents        []event
)

// executaAwait reports whether fd has become readable within left nanoseconds, and before anything else needed the thread.
func executaAwait(fd int32, left int64) bool {
	// Allocating may let others run, so it comes before the look at them.
	for cap(executaEvents) < len(subs)+2 {
		room := 2 * (len(subs) + 2)
		executaSubscriptions, executaEvents = make([]subscription, room), make([]event, room)
	}
	pp := getg().m.p.ptr()
	if executaOthersHaveWork(pp) {
		return false
	}

	awaited := executaSubscriptions[:1]
	awaited[0] = subscription{userdata: userdata(uintptr(unsafe.Pointer(pp)))}
	*awaited[0].u.eventtype() = eventtypeFdRead
	awaited[0].u.subscriptionFdReadwrite().fd = fd
	if due := pp.timers.wakeTime(); due != 0 {
		left = min(left, due-nanotime())
	}
	if left <= 0 {
		return false
	}
	if left != maxWhen {
		awaited = append(awaited, subscription{})
		*awaited[1].u.eventtype() = eventtypeClock
		*awaited[1].u.subscriptionClock() = subscriptionClock{id: clockMonotonic, timeout: timestamp(left)}
	}
	// What parked goroutines wait for, after the poller's own clock. It stays ready until the poller sees it.
	if len(subs) > 1 {
		awaited = append(awaited, subs[1:]...)
	}

	var count size
	errno := poll_oneoff(&awaited[0], &executaEvents[0], uint32(len(awaited)), &count)
	return errno == 0 && count == 1 && executaEvents[0].userdata == awaited[0].userdata
}

func executaOthersHaveWork(pp *p) bool {
	const finalizersAreDue = fingWait | fingWake
	return !runqempty(pp) || !sched.runq.empty() || gcphase != _GCoff ||
		fingStatus.Load()&finalizersAreDue == finalizersAreDue || gcCleanups.needsWake()
}
