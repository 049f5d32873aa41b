package engine

import (
	"math"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
)

const (
	pruneSteps = 3  // iterations between rounds of merging, while merges come easily
	trialSteps = 40 // iterations in which a move has to prove itself
)

// search alternates iterations with moves, until no move raises the merit.
func (r *run) search() error {
	if !r.Has(fit.Moves) && !r.Has(fit.Reseeding) {
		return nil
	}
	for round := 0; round < 50+4*r.components() && !r.exhausted(); round++ {
		if err := r.pruneAndSettle(); err != nil {
			return err
		}
		if moved, err := r.move(); !moved || err != nil {
			return err
		}
	}
	return nil
}

func (r *run) pruneAndSettle() error {
	if !r.Exact && !r.converged {
		if err := r.prune(); err != nil {
			return err
		}
	}
	return r.settle(settleSteps)
}

// prune merges and deletes components for as long as that clearly gains. It does not wait
// for convergence, which is slowest just when there are components to spare.
func (r *run) prune() error {
	for r.components() > 1 {
		if err := r.settle(pruneSteps); err != nil {
			return err
		}
		h, err := r.neighbourhood()
		if err != nil {
			return err
		}
		moved, _, err := r.tryInTurn(h.merges, h.deletes)
		if !moved || err != nil {
			return err
		}
	}
	return nil
}

// move makes one round of moves from a settled state, and reports whether any was kept.
// Cheap kinds of proposal come first. If none promises a gain, the least bad are tried all
// the same, since the components around them and the prior have yet to adapt.
func (r *run) move() (bool, error) {
	full := r.components() == r.Components
	switch {
	case r.exhausted() || full && r.components() == 1:
		return false, nil
	case !r.Has(fit.Moves) && len(r.Model.Collapsed) == 0, r.Frugal && r.refining && !r.surprised:
		return false, nil
	}
	h, err := r.neighbourhood()
	if err != nil {
		return false, err
	}
	singles := slices.Collect(slices.Chunk(lists.UpTo(r.components()), 1))
	if r.Frugal {
		adders := []proposer{func() ([]proposal, error) { return h.splits(singles, acrossLongestAxis) }}
		if r.surprised {
			adders = append(adders, h.peels)
		}
		moved, _, err := r.tryInTurn(func() ([]proposal, error) { return h.exchanges([]proposer{h.merges}, adders) })
		return moved, err
	}
	removers := []proposer{h.merges, h.deletes}
	adders := []proposer{
		func() ([]proposal, error) {
			return h.splits(singles, acrossBestColumn, acrossLongestAxis, acrossSideColumns)
		},
		h.peels,
		func() ([]proposal, error) { return h.splits(singles, acrossFlattestAxis, betweenCoreAndHalo) },
	}

	var proposers []proposer
	if !r.Exact {
		proposers = removers
	}
	if full {
		proposers = append(proposers, func() ([]proposal, error) { return h.exchanges(removers, adders) })
	} else {
		proposers = append(append(proposers, adders...), h.births)
	}
	if r.Has(fit.Moves) && !r.refining {
		proposers = append(proposers, h.redeals)
	}
	moved, doubtful, err := r.tryInTurn(proposers...)
	if moved || err != nil {
		return moved, err
	}
	return r.tryEach(r.longShots(doubtful), false)
}

// A proposer returns ranked proposals of one kind.
type proposer func() ([]proposal, error)

// exchanges proposes moves that keep the number of components: split-and-merge (Ueda et al.
// 2000), and restarting a collapsed component as half of a split.
func (h *neighbourhood) exchanges(removers, adders []proposer) ([]proposal, error) {
	additions, err := collect(adders)
	if err != nil {
		return nil, err
	}
	var reseeds, removals []proposal
	if h.Has(fit.Reseeding) {
		reseeds = swaps(drops(h.Model.Collapsed), additions, fit.Reseed)
	}
	if h.Has(fit.Moves) {
		removals, err = collect(removers)
	}
	return ranked(reseeds, swaps(removals, additions, fit.SplitMerge)), err
}

// redeals proposes to merge each component with its closest partner and split them otherwise.
func (h *neighbourhood) redeals() ([]proposal, error) {
	proposals, err := h.splits(h.pairs(1), acrossBestColumn, acrossLongestAxis, acrossFlattestAxis, betweenCoreAndHalo, aroundWorstRow)
	for i := range proposals {
		proposals[i].kinds = []fit.MoveKind{fit.SplitMerge}
	}
	// One that scores as the pair does now has only found it again.
	return slices.DeleteFunc(proposals, func(p proposal) bool { return math.Abs(p.gain) < 20*h.margin() }), err
}

func collect(proposers []proposer) ([]proposal, error) {
	var all []proposal
	for _, propose := range proposers {
		proposals, err := propose()
		if err != nil {
			return nil, err
		}
		all = append(all, proposals...)
	}
	return ranked(all), nil
}

// tryInTurn tries each proposer's promising proposals, first all that fit together and then
// the best few alone, until some are kept. It returns the unpromising ones of each proposer.
func (r *run) tryInTurn(proposers ...proposer) (moved bool, doubtful [][]proposal, err error) {
	for _, propose := range proposers {
		proposals, err := propose()
		if err != nil {
			return false, nil, err
		}
		var together proposal
		promising := 0
		for ; promising < len(proposals) && proposals[promising].gain > r.margin(); promising++ {
			p := proposals[promising]
			if !together.conflicts(p) && r.components()+together.growth()+p.growth() <= r.Components {
				together = together.and(p)
			}
		}
		alone := min(promising, 3)
		candidates := proposals[:alone]
		if len(together.kinds) > 1 {
			candidates = append([]proposal{together}, candidates...)
		}
		if moved, err := r.tryEach(candidates, true); moved || err != nil {
			return moved, nil, err
		}
		doubtful = append(doubtful, proposals[alone:])
	}
	return false, doubtful, nil
}

// longShots returns as many of the doubtful proposals as are worth a trial, the best of
// each kind first.
func (r *run) longShots(doubtful [][]proposal) []proposal {
	count := r.affordable(5e7, r.components(), 3, 12) + r.components()/12
	if r.refining && !r.Exact {
		count = r.affordable(1e7, r.components(), 0, 6)
	}
	var shots []proposal
	for rank := range count {
		var tier []proposal
		for _, list := range doubtful {
			if rank < len(list) {
				tier = append(tier, list[rank])
			}
		}
		shots = append(shots, ranked(tier)...)
	}
	return shots[:min(count, len(shots))]
}

// tryEach gives the proposals a trial on the stage's whole data, and keeps the first that
// raises the merit.
func (r *run) tryEach(proposals []proposal, promising bool) (bool, error) {
	g := goal{tolerance: r.margin(), steps: trialSteps, hasRival: true, rival: r.merit() + r.margin()}
	if !promising {
		g.rival += 4 * r.margin() // or a return to the same optimum could pass
	}
	// Where a component can collapse, a lead may be lost again, so the trial has to settle.
	if g.sprint = !r.Exact; r.Exact {
		g.steps = settleSteps
	}
	for _, p := range proposals {
		if r.exhausted() {
			break
		}
		t, err := r.trial(p.apply(r.Summary), r.Model, g)
		switch {
		case isUpdateError(err):
		case err != nil:
			return false, err
		case t.merit() > g.rival:
			return true, r.record(t.State, p.kinds...)
		}
		t.discard()
	}
	return false, nil
}
