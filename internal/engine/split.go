package engine

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

// plainSplits proposes to halve each component across a column or its longest axis.
func (h *neighbourhood) plainSplits() ([]proposal, error) {
	if h.Frugal {
		return h.splits(splittingPlainly, fit.Split, h.singles(), acrossLongestAxis)
	}
	return h.splits(splittingPlainly, fit.Split, h.singles(), acrossBestColumn, acrossLongestAxis, acrossSideColumns)
}

// subtleSplits proposes the splits that no variance gives away.
func (h *neighbourhood) subtleSplits() ([]proposal, error) {
	return h.splits(splittingSubtly, fit.Split, h.singles(), acrossFlattestAxis, betweenCoreAndHalo)
}

// splits proposes to divide each group of components in two, in each of the given ways.
// A group of one is split; the rows of a pair are dealt out afresh.
func (h *neighbourhood) splits(kind proposalKind, move fit.MoveKind, groups [][]int, cuts ...cut) ([]proposal, error) {
	return h.propose(kind, groups, func(group []int) ([]proposal, error) {
		site, err := h.newSite(group, h.sampleScale(group), math.MaxInt)
		if site == nil {
			return nil, err
		}
		return site.splits(move, cuts...)
	})
}

// peels proposes a new component at the row that each component fits worst. It works at the
// scale of the whole data, because the pool holds all such rows.
func (h *neighbourhood) peels() ([]proposal, error) {
	return h.propose(peeling, h.singles(), func(single []int) ([]proposal, error) {
		site, err := h.newSite(single, 1, math.MaxInt)
		if site == nil {
			return nil, err
		}
		return site.splits(fit.Birth, aroundWorstRow)
	})
}

// births proposes to break each component into many pieces and merge those that belong
// together. That finds clusters which no single cut would gain from, as in a row or a ring.
func (h *neighbourhood) births() ([]proposal, error) {
	return h.propose(breakingUp, h.singles(), func(single []int) ([]proposal, error) { return h.breakUp(single) })
}

// breakUp proposes what is left when the rows of some components are cut into pieces and pruned.
func (h *neighbourhood) breakUp(components []int) ([]proposal, error) {
	pieces := len(components) * min(birthPieces, h.spareStart()/2)
	site, err := h.newSite(components, h.sampleScale(components), birthPieces*len(components)*placing(h.pool.D))
	if site == nil {
		return nil, err
	}
	pieces = min(pieces, int(site.whole.Count)/h.pieceRows(), h.Components-h.components()+len(components))
	if pieces <= len(components)+1 { // which is only a split
		return nil, nil
	}
	random := rand.New(rand.NewPCG(h.Seed, uint64(components[0])))
	space := site.space()
	scorer := space.nearest(seedCentres(space.points(site.rows.Thin(seedingRows*pieces, h.Seed)), make([][]float64, pieces), true, random))
	if err := site.lloyd(site.data, scorer, pieceSteps); err != nil {
		return nil, err
	}
	summary, err := site.summarize(scorer)
	if err != nil {
		return nil, err
	}
	r, err := site.trial(summary, nil, goal{})
	if err == nil {
		err = r.prune()
	}
	if err != nil || r.components() <= len(components) {
		return nil, err
	}
	return []proposal{site.proposal(fit.Birth, r)}, nil
}

// sampleScale returns the factor on the pool's weights under which a typical member of the
// components counts once. At any larger scale, chance features of the sample would look real.
func (h *neighbourhood) sampleScale(components []int) float64 {
	return slices.Min(lists.Pick(h.thinning, components))
}

// A site is the rows of some components, about to be divided anew.
type site struct {
	*stage
	around     *neighbourhood
	components []int
	share      float64 // of the components' weight that the site holds

	whole   rows.Moments   // of all the rows
	single  pass.Component // the one component that fits them
	current *run           // of the components as they are
}

// newSite returns nil if the components have too few rows to divide.
func (h *neighbourhood) newSite(components []int, scale float64, limit int) (*site, error) {
	local := h.localStage(components, scale, limit)
	if local == nil || local.rows.Len() < 2 {
		return nil, nil
	}
	parts := lists.Pick(h.Summary.Moments, components)
	s := &site{stage: local, around: h, components: components, share: local.data.Weight() / totalCount(parts)}
	current, err := local.trial(&pass.Summary{Moments: rescale(parts, local.data.Weight())}, nil, goal{})
	if err == nil && (h.rows == nil || local.rows.Len() == limit) {
		err = current.climb(goal{steps: 1}) // the sample's own moments differ a little
	}
	if err != nil {
		return nil, err
	}
	for _, m := range current.Summary.Moments {
		s.whole = s.whole.Merge(m)
	}
	s.current, s.single = current, current.Model.Scorer.Components[0]
	if len(components) > 1 {
		model, err := update(local.rule, &pass.Summary{Moments: []rows.Moments{s.whole}}, nil)
		if err != nil {
			return nil, updateError{err}
		}
		s.single = model.Scorer.Components[0]
	}
	return s, nil
}

// splits fits two components to the site from each cut. The site may not be used again.
func (s *site) splits(kind fit.MoveKind, cuts ...cut) ([]proposal, error) {
	defer s.current.discard()
	var proposals []proposal
	filled := s.rows.Filled(s.whole.Mean).Columns()
	for _, cut := range cuts {
		labels := cut(s, filled)
		if labels == nil {
			continue
		}
		summary, err := s.summarizeGroups(s.data.Labelled(labels), 2, s.single)
		if err != nil {
			return nil, err
		}
		least := s.leastGain(kind, summary.Moments, filled)
		if math.IsInf(least, 1) {
			continue
		}
		g := goal{tolerance: localMargins * s.margin(), steps: localSteps, hasRival: !s.Exact, rival: s.current.merit()}
		if s.Frugal {
			g.steps = 1
		} else if s.Exact {
			g.steps = exactLocalSteps
		}
		r, err := s.trial(summary, nil, g)
		summary.Release()
		if isUpdateError(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		p := s.proposal(kind, r)
		repeats := func(q proposal) bool { return math.Abs(p.gain-q.gain) < g.tolerance }
		if r.components() == 2 && p.gain > least && !slices.ContainsFunc(proposals, repeats) {
			proposals = append(proposals, p)
		}
		r.discard()
	}
	return proposals, nil
}

func (s *site) proposal(kind fit.MoveKind, r *run) proposal {
	return s.around.replace(kind, s.components, r.Summary.Moments, (r.merit()-s.current.merit())/s.share)
}

// replace returns the proposal to put the given moments, scaled to the same total weight,
// in the place of some components.
func (h *neighbourhood) replace(kind fit.MoveKind, components []int, with []rows.Moments, gain float64) proposal {
	total := totalCount(lists.Pick(h.Summary.Moments, components))
	return proposal{kinds: []fit.MoveKind{kind}, remove: components, add: rescale(with, total), gain: gain}
}
