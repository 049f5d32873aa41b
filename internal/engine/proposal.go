package engine

import (
	"cmp"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

// A proposal replaces some components by others.
type proposal struct {
	kinds  []fit.MoveKind
	remove []int
	add    []rows.Moments
	gain   float64 // in merit, as estimated from the rows that it touches
}

// growth returns the change in the number of components.
func (p proposal) growth() int { return len(p.add) - len(p.remove) }

func (p proposal) conflicts(q proposal) bool {
	return slices.ContainsFunc(q.remove, func(k int) bool { return slices.Contains(p.remove, k) })
}

// and returns the two proposals as one. They must not conflict.
func (p proposal) and(q proposal) proposal {
	return proposal{slices.Concat(p.kinds, q.kinds), slices.Concat(p.remove, q.remove), slices.Concat(p.add, q.add), p.gain + q.gain}
}

// apply returns the summary with the proposal carried out.
func (p proposal) apply(summary *pass.Summary) *pass.Summary {
	moments := make([]rows.Moments, 0, len(summary.Moments)+p.growth())
	for k, m := range summary.Moments {
		if !slices.Contains(p.remove, k) {
			moments = append(moments, m)
		}
	}
	return &pass.Summary{Moments: append(moments, p.add...), Noise: summary.Noise}
}

// ranked returns the proposals in order of gain, the highest first.
func ranked(groups ...[]proposal) []proposal {
	all := slices.Concat(groups...)
	slices.SortStableFunc(all, func(a, b proposal) int { return cmp.Compare(b.gain, a.gain) })
	return all
}

// propose collects and ranks the proposals of n sites. A site where the rule fails has none.
func (h *neighbourhood) propose(n int, site func(i int) ([]proposal, error)) ([]proposal, error) {
	found := make([][]proposal, n)
	err := parallel.For(h.ctx, h.threads, n, func(_, i int) error {
		list, err := site(i)
		if isUpdateError(err) {
			return nil
		}
		found[i] = list
		return err
	})
	return ranked(found...), err
}

// swaps pairs proposals that take a component away with ones that add one elsewhere, so
// that the number stays the same. Each is paired with the best few that it allows.
func swaps(removals, additions []proposal, kind fit.MoveKind) []proposal {
	const partners = 4
	var pairs []proposal
	for rank, removal := range removals {
		// Pairing equal ranks lets many swaps go ahead at once.
		candidates := slices.Concat(additions[min(rank, len(additions)):], additions[:min(rank, len(additions))])
		for _, list := range [][]proposal{additions, candidates} {
			found := 0
			for _, addition := range list {
				if removal.conflicts(addition) || addition.growth() != 1 {
					continue
				}
				pair := removal.and(addition)
				pair.kinds = []fit.MoveKind{kind}
				pairs = append(pairs, pair)
				if found++; found == partners {
					break
				}
			}
		}
	}
	return slices.CompactFunc(ranked(pairs), func(a, b proposal) bool { return a.gain == b.gain && slices.Equal(a.remove, b.remove) })
}
