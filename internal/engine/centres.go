package engine

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
)

// lloyd moves each of the scorer's centres to the mean of its rows, until little changes.
func (s *stage) lloyd(data *pass.Data, scorer *pass.Scorer, steps int) error {
	previous := math.Inf(-1)
	for range steps {
		summary, err := data.Summarize(s.ctx, scorer, pass.Request{Diagonal: true, Threads: s.threads})
		if err != nil {
			return err
		}
		for k, m := range summary.Moments {
			copy(scorer.Components[k].Mean, m.Mean)
		}
		reached := summary.LogNormalizer
		summary.Release()
		if reached-previous <= lloydGain*math.Abs(reached) {
			break
		}
		previous = reached
	}
	return nil
}

// seedCentres fills the nil entries of centres with distinct points, and returns fewer
// centres if the points run out. With spread set it is greedy k-means++ (Arthur and
// Vassilvitskii 2007): of a few points drawn in proportion to their squared distance from
// the centres so far, keep the one that leaves the least.
func seedCentres(points *sample.Columns, centres [][]float64, spread bool, random *rand.Rand) [][]float64 {
	n, most := len(points.Weights), 2+int(math.Log(float64(len(centres))))
	nearest, cumulative := sample.NewNearest(points, most), make([]float64, n)
	for _, centre := range centres {
		if centre != nil {
			nearest.AddBest(centre)
		}
	}
	for k := range centres {
		if centres[k] != nil {
			continue
		}
		draws, total := 1, 0.0
		if spread && !math.IsInf(nearest.Distance(0), 1) {
			draws = most
		}
		for i, weight := range points.Weights {
			switch distance := nearest.Distance(i); {
			case draws > 1:
				total += weight * distance
			case distance > 0:
				total += weight
			}
			cumulative[i] = total
		}
		if total == 0 {
			break
		}
		candidates := make([][]float64, draws)
		for c := range candidates {
			target := random.Float64() * total
			candidates[c] = points.Row(sort.Search(n-1, func(i int) bool { return cumulative[i] > target }))
		}
		centres[k] = nearest.AddBest(candidates...)
	}
	return slices.DeleteFunc(centres, func(centre []float64) bool { return centre == nil })
}
