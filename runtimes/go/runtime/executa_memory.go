package runtime

// GOMEMLIMIT is soft: the heap passes it with a large allocation, or when collecting takes half the time. The module's
// memory is not, so an allocation that comes close to it waits for a whole collection.

const (
	// The heap is looked at each time that this share of the memory has been allocated.
	executaStepShare = 64
	// A block of this share needs room in one piece, which garbage must not have cut up.
	executaBlockShare = 16
)

var (
	executaMemory    uintptr
	executaStep      = ^uintptr(0)
	executaAllocated uintptr
)

func init() {
	if bytes, ok := parseByteCount(gogetenv("EXECUTA_WASM_MEMORY")); ok && bytes > 0 {
		executaMemory = uintptr(min(bytes, 1<<32))
		executaStep = executaMemory / executaStepShare
	}
}

// executaAllocate is small enough to be inlined.
func executaAllocate(size uintptr) {
	executaAllocated += size
	if executaAllocated >= executaStep {
		executaMakeRoom(size)
	}
}

func executaMakeRoom(size uintptr) {
	gp := getg()
	if gp != gp.m.curg || !canPreemptM(gp.m) || !memstats.enablegc || panicking.Load() != 0 || isSystemGoroutine(gp, false) {
		return
	}
	executaAllocated = 0
	room := executaMemory - min(bloc, executaMemory) + uintptr(gcController.heapFree.load()+gcController.heapReleased.load())
	// The heap grows by whole arenas, each of which may leave a gap of its own size.
	isNearlyFull := room < size+2*executaStep+2*heapArenaBytes
	isLargeBlock := size >= executaMemory/executaBlockShare && bloc+size > executaMemory/2
	if isNearlyFull || isLargeBlock {
		GC()
	}
}
