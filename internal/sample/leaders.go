package sample

import (
	"cmp"
	"slices"

	"github.com/gmm/gmm/internal/pass"
)

// leaders keeps the rows of highest priority. Ties go to the lower index, so the outcome
// does not depend on the order of the offers.
type leaders struct {
	size    int
	bar     float64 // no row below this can be among the leaders
	entries []entry
}

type entry struct {
	index    int
	priority float64
}

func (l *leaders) offer(index int, priority float64) {
	if priority < l.bar {
		return
	}
	l.entries = append(l.entries, entry{index, priority})
	if len(l.entries) >= 2*l.size {
		l.trim()
	}
}

func (l *leaders) trim() {
	if len(l.entries) <= l.size {
		return
	}
	slices.SortFunc(l.entries, func(a, b entry) int {
		if a.priority != b.priority {
			return cmp.Compare(b.priority, a.priority)
		}
		return a.index - b.index
	})
	l.entries = l.entries[:l.size]
	l.bar = l.entries[l.size-1].priority
}

// ofAllProcesses returns the ascending indices of the leaders of the whole table.
func (l *leaders) ofAllProcesses(data *pass.Data) ([]int, error) {
	if err := l.shortlist(data.Exchange); err != nil {
		return nil, err
	}
	mine := make([]float64, 0, 2*len(l.entries))
	for _, e := range l.entries {
		mine = append(mine, float64(e.index), e.priority)
	}
	all, err := data.Exchange(mine)
	if err != nil {
		return nil, err
	}
	l.entries = l.entries[:0]
	for _, theirs := range all {
		for pair := range slices.Chunk(theirs, 2) {
			l.offer(int(pair[0]), pair[1])
		}
	}
	l.trim()
	indices := make([]int, len(l.entries))
	for i, e := range l.entries {
		indices[i] = e.index
	}
	slices.Sort(indices)
	return indices, nil
}
