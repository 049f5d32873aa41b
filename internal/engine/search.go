package engine

import (
	"math"
	"slices"

	"github.com/gmm/gmm/fit"
)

// search alternates iterations with moves, until no move raises the merit. Where the number of
// components is free it waits for convergence only when moves no longer come easily.
func (r *run) search() error {
	if !r.Has(fit.Moves) && !r.Has(fit.Reseeding) {
		return nil
	}
	if r.sketching() {
		return r.sketch()
	}
	patient := r.Exact
	for round := 0; round < baseRounds+roundsPerComponent*r.components() && !r.exhausted(); round++ {
		var err error
		if patient {
			err = r.settle(settleSteps)
		} else if !r.converged {
			err = r.prune()
		}
		if err != nil {
			return err
		}
		settled := patient || r.converged
		moved, err := r.move(settled)
		if err != nil || !moved && settled {
			return err
		}
		patient = r.Exact || !moved
	}
	return nil
}

// prune merges and deletes components for as long as that clearly gains. It does not wait
// for convergence, which is slowest just when there are components to spare.
func (r *run) prune() error {
	steps := pruneSteps
	if r.sketching() {
		steps = sketchSteps
	}
	for {
		if err := r.settle(steps); err != nil || r.components() == 1 {
			return err
		}
		h, err := r.neighbourhood()
		if err != nil {
			return err
		}
		removers := []proposer{h.merges, h.deletes}
		if r.sketching() && r.components() > fewSketched {
			removers = removers[:1]
		}
		moved, _, err := r.tryInTurn(removers...)
		if !moved || err != nil {
			return err
		}
	}
}

// move makes one round of moves, and reports whether any was kept. If the state has settled and
// no proposal promises a gain, the least bad are tried all the same, since the components around
// them and the prior have yet to adapt.
func (r *run) move(settled bool) (bool, error) {
	switch {
	case r.exhausted() || r.Components == 1:
		return false, nil
	case !r.Has(fit.Moves) && len(r.Model.Collapsed) == 0, r.Frugal && r.refining && !r.surprised:
		return false, nil
	}
	h, err := r.neighbourhood()
	if err != nil {
		return false, err
	}
	moved, doubtful, err := r.tryInTurn(r.proposers(h)...)
	if moved || err != nil || !settled || r.Frugal || r.Coarse {
		return moved, err
	}
	return r.tryEach(r.longShots(doubtful), false)
}

// A proposer returns ranked proposals of one kind.
type proposer func() ([]proposal, error)

// proposers returns those of a round of moves, the cheapest first.
func (r *run) proposers(h *neighbourhood) (proposers []proposer) {
	removers, adders := []proposer{h.merges, h.deletes}, []proposer{h.plainSplits, h.peels, h.subtleSplits}
	switch {
	case r.Frugal && r.surprised:
		removers, adders = removers[:1], adders[:2]
	case r.Frugal:
		removers, adders = removers[:1], adders[:1]
	case r.Coarse:
		adders = adders[:2]
	}
	thorough := !r.Frugal && !r.Coarse
	if !r.Exact {
		proposers = removers
	}
	if r.components() == r.Components {
		proposers = append(proposers, func() ([]proposal, error) { return h.exchanges(removers, adders) })
	} else if proposers = append(proposers, adders...); thorough {
		proposers = append(proposers, h.births)
	}
	if thorough && r.Has(fit.Moves) && !r.refining && (r.Exact || r.passCost(r.components()) < cheapRedeal) {
		proposers = append(proposers, h.redeals)
	}
	return proposers
}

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
	proposals, err := h.splits(redealing, fit.SplitMerge, h.pairs(1), acrossBestColumn, acrossLongestAxis, acrossFlattestAxis, betweenCoreAndHalo, aroundWorstRow)
	return slices.DeleteFunc(proposals, func(p proposal) bool { return math.Abs(p.gain) < sameMargins*h.margin() }), err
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
		alone := min(promising, triedAlone)
		if r.sketching() {
			alone = min(alone, 1)
		}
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
	count := r.affordable(freeLongShots, r.components())
	if r.Exact {
		count = r.affordable(exactLongShots, r.components()) + r.components()/exactLongShots.most
	} else if r.refining {
		count = r.affordable(refiningLongShots, r.components())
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
		g.rival = r.merit() + clearMargins*r.margin()
	}
	// Where a component can collapse, a lead may be lost again, so the trial has to settle.
	if g.sprint = !r.Exact; r.Exact {
		g.steps = settleSteps
	}
	for _, p := range proposals {
		if r.exhausted() {
			break
		}
		if p.tried != nil {
			*p.tried = true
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
