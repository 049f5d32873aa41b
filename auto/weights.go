package auto

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
)

// A weighing says how the grouping is to take the weights. It follows the search, since at another
// sample size it would not see the valleys between the components that were found.
type weighing int

const (
	atEffectiveSize weighing = iota // as the grouping does by itself
	asRepeats                       // counts, and histograms: each row is there that many times
	asEqual                         // weights so uneven that they would hide the light rows' clusters
)

// weighingOf examines the weights of some rows, which have that profile.
func weighingOf(ctx context.Context, some *sample.Rows, p *profile.Profile, kind fit.Weighting) (weighing, error) {
	if !slices.ContainsFunc(some.Weights, func(w float64) bool { return w != 1 }) {
		return atEffectiveSize, nil
	}
	e, err := p.Evidence(ctx, some.Data(), kind)
	counts := !e.Survey && !e.Doubtful
	histogram := e.Copies == 1 && floats.Sum(some.Weights) >= 2*float64(some.Len())
	switch {
	case counts || histogram:
		return asRepeats, err
	case e.Rows != nil:
		return asEqual, err
	}
	return atEffectiveSize, err
}

// witnesses returns the rows on which to group, as places among some, and their weights.
func (w weighing) witnesses(some *sample.Rows) (places []int, weights []float64) {
	total := floats.Sum(some.Weights)
	switch {
	case w == asEqual:
		places = lists.UpTo(some.Len())
	case w == asRepeats && total > float64(some.Len()):
		// Evenly spaced points along the running total: one to a count, unless those are too many.
		step, reached := max(1, total/float64(max(some.Len(), groupingSize(some.D)))), 0.0
		for i, weight := range some.Weights {
			reached += weight
			places = append(places, slices.Repeat([]int{i}, int(math.Round(reached/step))-len(places))...)
		}
	default:
		return lists.UpTo(some.Len()), some.Weights
	}
	return places, slices.Repeat([]float64{1}, len(places))
}
