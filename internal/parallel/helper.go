package parallel

import (
	"runtime"
	"sync/atomic"
	"time"
)

// patience is how long a goroutine spins for another before it gives up its core. Waking a
// core takes about as long, which is more than a whole pass over a few thousand rows.
const patience = 50 * time.Microsecond

// spinUntil reports whether done came true within patience.
func spinUntil(done func() bool) bool {
	const mostSpins = 1 << 16 // for a clock that stands still, as under testing/synctest
	for start, spins := time.Now(), 0; !done(); spins++ {
		if time.Since(start) > patience || spins == mostSpins {
			return false
		}
	}
	return true
}

// A task reports whether its goroutine may keep the core afterwards.
type task func() (mayLinger bool)

// A helper that has done its task lingers for the next. Whoever takes one from the count of
// those that linger must hand over a task, unless it is a helper that leaves.
var (
	lingering atomic.Int32
	handover  = make(chan task, 1024)
)

func claim() bool {
	for n := lingering.Load(); n > 0; n = lingering.Load() {
		if lingering.CompareAndSwap(n, n-1) {
			return true
		}
	}
	return false
}

// start runs t on another goroutine.
func start(t task) {
	if claim() {
		handover <- t
		return
	}
	go func() {
		for t != nil && t() {
			t = linger()
		}
	}()
	go func() {}() // the scheduler holds back the latest goroutine for the caller's core
}

// linger returns the next task, or nil if none comes soon.
func linger() (t task) {
	if int(lingering.Load()) >= runtime.GOMAXPROCS(0)-1 {
		return nil
	}
	lingering.Add(1)
	received := func() bool {
		select {
		case t = <-handover:
		default:
		}
		return t != nil
	}
	// If its place has been claimed, a task is on its way. Another helper may get that first, and leave its own place.
	for !spinUntil(received) && !claim() {
		runtime.Gosched()
	}
	return t
}
