package main

import (
	"fmt"
	"iter"
	"math"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/english"
)

// smallTables yields the numeric columns of wine, and of the real tables that have under 1,000 rows,
// under 20 columns and no gaps. Of tables with the same numbers it takes the first.
func (b *bench) smallTables() iter.Seq2[string, *mat.Dense] {
	return func(yield func(string, *mat.Dense) bool) {
		for name, set := range b.publicSets("wine") {
			if !yield(name, set.X) {
				return
			}
		}
		previous := new(mat.Dense)
		for table := range b.labelledTables("real") {
			set, err := dataset.Read(b.ctx, b.path(textFile), nil)
			if err != nil {
				continue // it has no numbers
			}
			if n, d := set.X.Dims(); n >= 1000 || d >= 20 || floats.HasNaN(set.X.RawMatrix().Data) || mat.Equal(set.X, previous) {
				continue
			}
			if previous = set.X; !yield(table.name, set.X) {
				return
			}
		}
	}
}

func (b *bench) chains() {
	const seeds = 2
	b.say("The sampler at its defaults with %d seeds, on the numeric columns of wine and of the tables in `DATA/real` that have under 1,000 rows, "+
		"under 20 columns and no gaps. The distance is the total variation between the P(K) of the two converged runs.", seeds)
	t := newTable("Data", "Converged", "Most sweeps", "Mean time", "Mean K", "Distance")
	var runs, converged int
	for name, x := range b.smallTables() {
		var posteriors [][]float64
		var sweeps int
		distance, meanK, start := math.NaN(), 0.0, time.Now()
		for seed := range seeds {
			r, err := gibbs.Fit(b.ctx, x, nil, &gibbs.Settings{Seed: b.seed + uint64(seed)})
			if runs++; !b.ok(err) {
				continue
			}
			sweeps, meanK = max(sweeps, len(r.Trace)-r.BurnIn), meanK+r.Diagnostics.Clusters.Mean/seeds
			if r.Status != fit.Converged {
				continue
			}
			posteriors, converged = append(posteriors, padded(r.ClusterCounts, 1000)), converged+1
		}
		if len(posteriors) == seeds {
			distance = floats.Distance(posteriors[0], posteriors[1], 1) / 2
		}
		t.add(name, fmt.Sprintf("%d of %d", len(posteriors), seeds), english.Thousands(sweeps),
			figures(time.Since(start).Seconds()/seeds, " s"), number("%.1f", meanK), number("%.3f", distance))
	}
	t.add("All", outOf(converged, runs), absent, absent, absent, absent)
	b.print(t)
}
