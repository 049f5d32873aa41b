//go:build !linux

package memory

import "math"

func leftUnderUlimit() float64 { return math.Inf(1) }
