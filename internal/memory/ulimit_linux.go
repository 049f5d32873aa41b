package memory

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// leftUnderUlimit returns what ulimit -v and -d leave. Both count what is reserved but unused,
// of which Go's runtime has over a gigabyte.
func leftUnderUlimit() float64 {
	var size, data, other float64 // in pages
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &size, &other, &other, &other, &other, &data) // what is not read counts as 0
	}
	left := math.Inf(1)
	for resource, used := range map[int]float64{syscall.RLIMIT_AS: size, syscall.RLIMIT_DATA: data} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			left = min(left, max(0, float64(limit.Cur)-used*float64(os.Getpagesize())))
		}
	}
	return left
}
