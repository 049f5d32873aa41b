package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// A ledger remembers the proposals that a run has made, and those that have been tried, for as long
// as their components stay as they were. A round of moves then costs in proportion to what the
// last one changed.
type ledger struct {
	names   []int          // of the components of the last neighbourhood
	known   []rows.Moments // what each of those was when it got its name
	named   int            // names given so far
	size    int            // the number of components when the entries began
	entries map[entryKey][]proposal
}

// An entryKey is a kind of proposal at a site. Only a site's first two components count.
type entryKey struct {
	kind          proposalKind
	first, second int
}

// update names the components: as before if they are much the same, and otherwise anew.
func (l *ledger) update(moments []rows.Moments) {
	if k := float64(len(moments)); l.entries == nil || math.Abs(k-float64(l.size)) > max(1, staleShare*k) {
		*l = ledger{size: len(moments), entries: map[entryKey][]proposal{}}
	}
	names, known := make([]int, len(moments)), make([]rows.Moments, len(moments))
	for k, m := range moments {
		if i := slices.IndexFunc(l.known, func(old rows.Moments) bool { return alike(old, m) }); i >= 0 {
			names[k], known[k], l.known[i].Count = l.names[i], l.known[i], math.NaN() // it is taken
		} else {
			l.named++
			names[k], known[k] = l.named, m.Scale(1)
		}
	}
	l.names, l.known = names, known
}

// alike reports whether a component has drifted little, in its count and in its deviations.
func alike(old, m rows.Moments) bool {
	change := (m.Count - old.Count) / old.Count
	left := drift*drift - change*change
	stride := linalg.DiagonalStride(old.Scatter, len(old.Mean))
	for j := 0; j < len(old.Mean) && left > 0; j++ {
		if shift := m.Mean[j] - old.Mean[j]; shift != 0 {
			left -= shift * shift * old.Count / old.Scatter[j*stride] / float64(len(old.Mean))
		}
	}
	return left > 0 && floats.Distance(m.Sums, old.Sums, 1) <= drift*floats.Norm(old.Sums, 1)
}

func (l *ledger) key(kind proposalKind, site []int) entryKey {
	first, second := l.names[site[0]], l.names[site[min(1, len(site)-1)]]
	return entryKey{kind, min(first, second), max(first, second)}
}

// recall returns the untried proposals of a kind at a site, if they are known and all that they
// would replace is still there. A promising one is not recalled, since it is worth making afresh.
func (l *ledger) recall(kind proposalKind, site []int) ([]proposal, bool) {
	if l == nil {
		return nil, false
	}
	kept, known := l.entries[l.key(kind, site)]
	proposals := slices.DeleteFunc(slices.Clone(kept), func(p proposal) bool { return *p.tried })
	for i, p := range proposals {
		if p.gain > 0 {
			return nil, false
		}
		proposals[i].remove = make([]int, len(p.remove))
		for j, name := range p.remove {
			if proposals[i].remove[j] = slices.Index(l.names, name); proposals[i].remove[j] < 0 {
				return nil, false
			}
		}
	}
	return proposals, known
}

// note keeps the proposals of a kind at a site.
func (l *ledger) note(kind proposalKind, site []int, proposals []proposal) {
	if l == nil {
		return
	}
	kept := make([]proposal, len(proposals))
	for i := range proposals {
		proposals[i].tried = new(bool)
		kept[i] = proposals[i]
		kept[i].remove = lists.Pick(l.names, proposals[i].remove)
	}
	l.entries[l.key(kind, site)] = kept
}
