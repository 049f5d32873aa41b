package engine

import (
	"math"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

// pairs returns the distinct pairs of each component with its n closest partners.
func (h *neighbourhood) pairs(n int) [][]int {
	var pairs [][]int
	for k := range h.components() {
		for _, j := range h.partners(k, n) {
			pairs = append(pairs, []int{min(j, k), max(j, k)})
		}
	}
	slices.SortFunc(pairs, slices.Compare)
	return slices.CompactFunc(pairs, slices.Equal)
}

// merges proposes to merge pairs of components. For a linear model the gain follows from
// their moments and from the entropy of the rows that they share. Any other tries it on those rows.
func (h *neighbourhood) merges() ([]proposal, error) {
	return h.propose(merging, h.pairs(mergePartners), func(pair []int) ([]proposal, error) {
		apart := lists.Pick(h.Summary.Moments, pair)
		merged := []rows.Moments{apart[0].Merge(apart[1])}
		if !h.Model.linear() {
			return h.refit(fit.Merge, pair, merged)
		}
		rule := h.localRule(pair)
		before, err := bound(rule, apart)
		if err != nil {
			return nil, err
		}
		after, err := bound(rule, merged)
		entropy := h.sharedEntropy(pair[0], pair[1])
		return []proposal{{kinds: []fit.MoveKind{fit.Merge}, remove: pair, add: merged, gain: after - before - entropy}}, err
	})
}

// bound returns the merit after an M-step from the moments, less the entropy of the assignments.
func bound(rule Rule, moments []rows.Moments) (float64, error) {
	model, err := update(rule, &pass.Summary{Moments: moments}, nil)
	if err != nil {
		return 0, updateError{err}
	}
	defer model.release()
	total := -model.Penalty - model.Discount
	for k, m := range moments {
		total += model.totalScore(k, m)
	}
	return total, nil
}

// deletes proposes to share out a component's rows among its neighbours. A component that
// stands well apart is left to the merges.
func (h *neighbourhood) deletes() ([]proposal, error) {
	return h.propose(deleting, h.singles(), func(site []int) ([]proposal, error) {
		k := site[0]
		moments := h.Summary.Moments[k]
		var overlap float64
		neighbours := h.partners(k, mostHeirs)
		for i, j := range neighbours {
			if i >= 2 && h.overlaps[k][j] < heirShare*overlap {
				neighbours = neighbours[:i]
				break
			}
			overlap += h.overlaps[k][j]
		}
		few := moments.Count < float64(fewRows+fewRowsPerColumn*len(moments.Mean))*h.Profile.RowWeight
		if len(neighbours) < 2 || !few && overlap < deleteOverlap*moments.Count {
			return nil, nil
		}
		return h.refit(fit.Delete, append([]int{k}, neighbours...), lists.Pick(h.Summary.Moments, neighbours))
	})
}

// refit proposes to give the rows of some components to fewer, which begin with the given moments.
func (h *neighbourhood) refit(kind fit.MoveKind, touched []int, fewer []rows.Moments) ([]proposal, error) {
	local := h.localStage(touched, 1, math.MaxInt)
	if local == nil {
		return nil, nil
	}
	before, err := local.trial(&pass.Summary{Moments: lists.Pick(h.Summary.Moments, touched)}, nil, goal{})
	if err != nil {
		return nil, err
	}
	defer before.discard()
	after, err := local.trial(&pass.Summary{Moments: fewer}, nil, goal{tolerance: localMargins * local.margin(), steps: deleteSteps, hasRival: true, rival: before.merit()})
	if err != nil {
		return nil, err
	}
	defer after.discard()
	return []proposal{h.replace(kind, touched, after.Summary.Moments, after.merit()-before.merit())}, nil
}

// drops proposes to drop each of the given components outright, and leave its rows to
// whatever takes them, noise included. Only a trial can tell the gain.
func drops(components []int) []proposal {
	var proposals []proposal
	for _, k := range components {
		proposals = append(proposals, proposal{kinds: []fit.MoveKind{fit.Delete}, remove: []int{k}, gain: -math.SmallestNonzeroFloat64})
	}
	return proposals
}
