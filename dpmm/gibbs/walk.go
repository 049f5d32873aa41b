package gibbs

import (
	"cmp"
	"context"
	"sort"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

const (
	// rebuildEvery is the number of sweeps after which the clusters are summed again from their rows.
	rebuildEvery = 16

	// mostPartners limits the merges that a cluster is offered in a sweep, so that their cost grows
	// only as K does. For each cluster past that many, a split or merge of neighbours is proposed.
	mostPartners = 24

	// Splits and merges find new clusters, but bridges return to known ones at far less cost. So after
	// searchingSweeps a cluster has only laterPartners. If K mixes at once, only one in quickThinning is proposed.
	searchingSweeps, laterPartners, quickThinning = 32, 8, 4
)

// A Chain has the state of one chain after each sweep, those of the burn-in too.
type Chain struct {
	LogDensities   []float64 // log p(rows, partition | hyperparameters)
	Clusters       []int     // K
	Concentrations []float64 // α
	MeanPrecisions []float64 // β₀
	Dofs           []float64 // ν₀
}

// A sample is a state that is kept.
type sample struct {
	hyperparameters
	labels []int32
	sweep  int // how many had been made
}

// A walk is a chain with its record.
type walk struct {
	*chain
	Chain
	samples            []sample
	proposed, accepted int
	usual              int // the K that sets the number of proposals

	seen, guides [][]int32 // partitions of this chain, and of the others
	snapshots    []*snapshot
	bridges      []*bridge
	crossings    int  // proposals over the bridges in a sweep
	lagging      bool // K mixes slowly
	teaching     bool // and there are other chains to take snapshots for
}

// A plan says what a sweep consists of.
type plan struct {
	moves         bool
	hierarchy     *priors.Hierarchy // nil holds the prior
	concentration *priors.Gamma     // nil holds α
	after         func(*walk) error // nil, or called after each sweep
}

// step makes one sweep, with that many proposals to split or merge, and those over bridges.
func (w *walk) step(ctx context.Context, p plan, proposals int) error {
	near := 0
	if proposals > 0 {
		near = max(0, w.usual-mostPartners)
	}
	for n := range proposals + near + w.crossings {
		var accepted bool
		var err error
		switch {
		case n < proposals:
			accepted, err = w.splitMerge(w.guide())
		case n < proposals+near:
			accepted, err = w.splitMergeNear(w.usual / 2)
		default:
			accepted, err = w.cross(w.bridges[w.random.IntN(len(w.bridges))])
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if w.proposed++; accepted {
			w.accepted++
		}
	}
	err := w.sweep(ctx)
	if err == nil && len(w.Clusters)%rebuildEvery == 0 {
		err = w.rebuild()
	}
	if err == nil && p.hierarchy != nil {
		err = w.drawPrior(*p.hierarchy)
	}
	if err != nil {
		return err
	}
	if p.concentration != nil {
		w.drawConcentration(*p.concentration)
	}
	w.LogDensities, w.Clusters = append(w.LogDensities, w.logProb()), append(w.Clusters, len(w.clusters))
	w.Concentrations = append(w.Concentrations, concentrationOf(w.weights))
	w.MeanPrecisions, w.Dofs = append(w.MeanPrecisions, w.prior.MeanPrecision), append(w.Dofs, w.prior.Precision.Dof())
	return nil
}

// proposals returns how many splits and merges to propose in the next sweep. At first that is a merge
// for each pair of clusters, and half a split for each cluster. The number must not depend on the state,
// so after the burn-in it is that for the K with which the burn-in ended.
func (w *walk) proposals(burnIn int) int {
	if len(w.Clusters) <= burnIn {
		w.usual = len(w.clusters)
	}
	if len(w.Clusters) < searchingSweeps {
		return max(2, w.usual*min(w.usual, mostPartners)/2)
	}
	all := max(2, w.usual*min(w.usual, laterPartners)/2)
	if w.lagging {
		return all
	}
	return (all + w.random.IntN(quickThinning)) / quickThinning
}

// A schedule is the length of a run, as far as it is known.
type schedule struct{ burnIn, sweeps, samples int }

// due returns the sweep after which a chain keeps that sample.
func (s schedule) due(sample int) int {
	return s.burnIn + int((int64(sample+1)*int64(s.sweeps)+int64(s.samples)-1)/int64(s.samples))
}

// reschedule thins the samples that were kept to those that a longer run has due by now.
func (w *walk) reschedule(s schedule) {
	earlier := w.samples
	for w.samples = nil; len(w.samples) < s.samples && s.due(len(w.samples)) <= len(w.Clusters); {
		at := sort.Search(len(earlier), func(e int) bool { return earlier[e].sweep >= s.due(len(w.samples)) })
		w.samples = append(w.samples, earlier[at])
	}
}

// advance goes on until the chain has made that many sweeps in all.
func (w *walk) advance(ctx context.Context, p plan, s schedule, until int) error {
	for len(w.Clusters) < until {
		proposals := 0
		if p.moves {
			proposals = w.proposals(s.burnIn)
		}
		if err := w.step(ctx, p, proposals); err != nil {
			return err
		}
		done := len(w.Clusters)
		if len(w.samples) < s.samples && done >= s.due(len(w.samples)) {
			w.samples = append(w.samples, sample{w.hyperparameters, w.labels(), done})
		}
		if p.after != nil {
			if err := p.after(w); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) progress(structure mixture.Structure) fit.Progress {
	groups, state := w.moments(), w.hyperparameters
	for k := range groups {
		groups[k] = groups[k].Scale(1)
	}
	return fit.Progress{
		Iteration: len(w.Clusters), Rows: w.n, Objective: w.LogDensities[len(w.Clusters)-1], Counts: engine.Counts(groups),
		Mixture: func() (*mixture.Mixture, error) {
			q, err := w.given(groups, state, structure)
			if err != nil {
				return nil, err
			}
			return q.Mixture()
		},
	}
}
