package engine

import (
	"errors"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
)

// Local moves cannot mend a fit that is wrong everywhere, as when a lattice of clusters has
// been taken for stripes. That happens when a start had too few components to spare, or a
// sample too few rows for each. An overhaul puts a fresh start up against the whole fit.

// outgrown reports whether the run uses most of the components of the largest start so far.
func (r *run) outgrown() bool {
	return !r.Exact && !r.Coarse && r.Has(fit.Moves) && r.uses(r.largestStart) && r.overhaulSize() > r.largestStart
}

// uses reports whether the run has most of that many components.
func (r *run) uses(k int) bool { return float64(r.components()) > outgrownShare*float64(k) }

// pieceRows returns the fewest rows for each piece of a birth or an overhaul.
func (p *Problem) pieceRows() int {
	if _, d := p.Data.Dims(); !p.Diagonal {
		return max(rowsPerPiece, d+d/2) // or its own rows would fit any piece best, and never leave it
	}
	return rowsPerPiece
}

// placing returns the rows that place a component in d columns well.
func placing(d int) int { return placingRows + placingRowsPerColumn*d }

// crowded reports whether the run's rows may be too few to place each of its components or,
// where their number is free and already large, to show all that there are.
func (r *run) crowded() bool {
	n, d := r.data.Dims()
	needed := placing(d)
	if !r.Exact && r.uses(r.spareStart()) {
		needed *= birthPieces
	}
	return n < r.components()*needed
}

// overhaulSize returns the number of components of a fresh start.
func (r *run) overhaulSize() int {
	if r.Exact {
		return 2 * r.Components
	}
	n, _ := r.data.Dims()
	return min(r.Components, max(r.components(), min(max(r.spareStart(), overhaulGrowth*r.components()), n/r.pieceRows())))
}

// overhaul makes a fresh start, and moves to it if that raises the merit.
func (r *run) overhaul() (moved bool, err error) {
	k := r.overhaulSize()
	r.largestStart = max(r.largestStart, k)
	starts, err := r.newStarter(k)
	if err != nil {
		return false, err
	}
	summary, err := starts.fromCentres(r.stage, k, fit.KMeans, rand.New(rand.NewPCG(r.Seed+1, uint64(k))))
	if errors.Is(err, ErrTooFewRows) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	fresh, err := r.trial(summary, nil, goal{})
	switch {
	case err == nil && r.Exact:
		fresh, err = fresh.mergeDown()
	case err == nil:
		err = fresh.prune()
	}
	if err == nil {
		err = fresh.climb(goal{tolerance: r.margin(), steps: trialSteps})
	}
	switch {
	case isUpdateError(err):
		return false, nil
	case err != nil || r.exhausted() || fresh.merit() < r.merit()+clearMargins*r.margin():
		return false, err
	case r.Exact:
		return true, r.record(fresh.State, fit.SplitMerge)
	}
	return true, r.record(fresh.State, fit.Birth)
}

// mergeDown makes the cheapest merges, whether they gain or not, until the number of
// components is the one asked for.
func (r *run) mergeDown() (*run, error) {
	for r.components() > r.Components {
		h, err := r.neighbourhood()
		if err != nil {
			return nil, err
		}
		merges, err := h.merges()
		if err != nil {
			return nil, err
		}
		if len(merges) == 0 {
			return nil, updateError{errors.New("no two components can be merged")}
		}
		// Half of the excess goes in each round, so that the later choices are better informed.
		var together proposal
		for _, p := range merges {
			if !together.conflicts(p) && -2*together.growth() < r.components()-r.Components {
				together = together.and(p)
			}
		}
		if r, err = r.trial(together.apply(r.Summary), nil, goal{steps: 1}); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// hidesClusters makes a small trial of an overhaul, around the heaviest component. It reports
// whether that finds many more components than there are, or the overhaul is cheap anyway.
func (r *run) hidesClusters() (bool, error) {
	if r.passCost(r.overhaulSize()) < cheapOverhaul {
		return true, nil
	}
	h, err := r.neighbourhood()
	if err != nil {
		return false, err
	}
	heaviest := floats.MaxIdx(Counts(r.Summary.Moments))
	region := append(h.partners(heaviest, probedComponents-1), heaviest)
	found, err := h.breakUp(region)
	if isUpdateError(err) {
		return false, nil
	}
	return len(found) > 0 && found[0].gain > 0 && 2*found[0].growth() >= len(region), err
}

// grow overhauls the run for as long as it outgrows its starts.
func (r *run) grow() error {
	for r.outgrown() {
		if hides, err := r.hidesClusters(); !hides || err != nil {
			return err
		}
		moved, err := r.overhaul()
		if moved && err == nil {
			err = r.search()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
