package main

import (
	"os"
	"runtime/debug"
)

// paceCollector suits the garbage collector to fits of a table that is held in memory, unless GOGC
// is set, and returns the function that undoes that.
func paceCollector(rows, columns int) (restore func()) {
	const small, middling, large, wide = 1 << 18, 1 << 20, 1 << 22, 64 // values, and columns
	percent := 0
	switch values := rows * columns; {
	case os.Getenv("GOGC") != "":
	case values < small && columns <= wide: // its fits make garbage far faster than the heap grows
		percent = 400
	case values > large, values > middling && columns > wide: // garbage would grow to the size of all that is held
		percent = 20
	}
	if percent == 0 {
		return func() {}
	}
	before := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(before) }
}
