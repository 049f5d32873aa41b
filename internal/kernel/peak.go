package kernel

import (
	"sync"
	"time"
)

// Peak measures how many floating-point operations a second the Set in use can do on that
// many threads, counting a multiply-add as two. It takes about a tenth of a second.
func Peak(threads int) float64 {
	const steps, trials = 5_000_000, 10
	set, best := active.Load().set, 0.0
	for range trials {
		var group sync.WaitGroup
		start := time.Now()
		for range threads {
			group.Go(func() { set.spin(steps) })
		}
		group.Wait()
		best = max(best, float64(threads*set.lanes)*2*spinChains*steps/time.Since(start).Seconds())
	}
	return best
}
