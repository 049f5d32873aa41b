// Package memory tells how much the process may use. Go cannot recover from running out, so
// work that would not fit has to be refused before it begins.
package memory

import (
	"math"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Available returns the bytes that the machine, its control group and ulimit all allow. It is
// infinite if none of them is known.
func Available() float64 {
	least := leftUnderUlimit()
	for _, limit := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := limit(); err == nil {
			least = math.Min(least, float64(bytes))
		}
	}
	return least
}
