package sample

import (
	"cmp"
	"slices"
)

// shortlist drops the rows that cannot lead the whole table, so that all processes together
// go on to send a few times as many as there are leaders, and not that many each. Each tells
// its 1st, 2nd, 4th, 8th... priority, which proves that it has so many rows at least as high.
func (l *leaders) shortlist(exchange func([]float64) ([][]float64, error)) error {
	l.trim()
	slices.SortFunc(l.entries, func(a, b entry) int { return cmp.Compare(b.priority, a.priority) })
	var ladder []float64
	for n := 1; n <= len(l.entries); n *= 2 {
		ladder = append(ladder, l.entries[n-1].priority)
	}
	ladders, err := exchange(ladder)
	if err != nil {
		return err
	}
	type rung struct {
		priority float64
		rows     int // that it proves beyond the rung above
	}
	var rungs []rung
	for _, theirs := range ladders {
		for i, priority := range theirs {
			rungs = append(rungs, rung{priority, 1 << max(i-1, 0)})
		}
	}
	slices.SortFunc(rungs, func(a, b rung) int { return cmp.Compare(b.priority, a.priority) })
	proven := 0
	for _, r := range rungs {
		if proven += r.rows; proven >= l.size {
			l.entries = slices.DeleteFunc(l.entries, func(e entry) bool { return e.priority < r.priority })
			break
		}
	}
	return nil
}
