package engine

import (
	"cmp"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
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
	tried  *bool   // if not nil, where the ledger learns that it has had a trial
}

// A proposalKind is a way to make proposals.
type proposalKind int

const (
	merging proposalKind = iota
	deleting
	splittingPlainly
	splittingSubtly
	peeling
	breakingUp
	redealing
)

// growth returns the change in the number of components.
func (p proposal) growth() int { return len(p.add) - len(p.remove) }

func (p proposal) conflicts(q proposal) bool {
	return slices.ContainsFunc(q.remove, func(k int) bool { return slices.Contains(p.remove, k) })
}

// and returns the two proposals as one. They must not conflict.
func (p proposal) and(q proposal) proposal {
	return proposal{kinds: slices.Concat(p.kinds, q.kinds), remove: slices.Concat(p.remove, q.remove), add: slices.Concat(p.add, q.add), gain: p.gain + q.gain}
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

// propose collects and ranks the proposals of one kind at the sites, each of which is a list of
// components. A site where the rule fails has none.
func (h *neighbourhood) propose(kind proposalKind, sites [][]int, at func(site []int) ([]proposal, error)) ([]proposal, error) {
	found := make([][]proposal, len(sites))
	var fresh []int
	for i, site := range sites {
		var known bool
		if found[i], known = h.ledger.recall(kind, site); !known {
			fresh = append(fresh, i)
		}
	}
	err := parallel.For(h.ctx, h.threads, len(fresh), func(_, i int) (err error) {
		if found[fresh[i]], err = at(sites[fresh[i]]); isUpdateError(err) {
			found[fresh[i]], err = nil, nil
		}
		return err
	})
	for _, i := range fresh {
		h.ledger.note(kind, sites[i], found[i])
	}
	return ranked(found...), err
}

// singles returns each component as a site.
func (h *neighbourhood) singles() [][]int {
	return slices.Collect(slices.Chunk(lists.UpTo(h.components()), 1))
}

// swaps pairs proposals that take a component away with ones that add one elsewhere, so
// that the number stays the same. Each is paired with the best few that it allows.
func swaps(removals, additions []proposal, kind fit.MoveKind) []proposal {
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
				if found++; found == swapPartners {
					break
				}
			}
		}
	}
	return slices.CompactFunc(ranked(pairs), func(a, b proposal) bool { return a.gain == b.gain && slices.Equal(a.remove, b.remove) })
}
