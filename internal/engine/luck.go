package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
)

// Luck returns what a model gains from components of a handful of rows being thinner than the
// typical one. Some such rows always lie near a point or a line by chance, and a long search
// would find them, and so choose a component too many. A group that stands apart is no chance.
func Luck(scorer *pass.Scorer, counts []float64, rowWeight float64) (nats float64) {
	d := len(scorer.Components[0].Mean)
	handful := profile.Handful(d) * rowWeight
	if slices.Min(counts) >= handful {
		return 0
	}
	heights := make([]float64, len(counts)) // -log |Σ|/2
	for k, component := range scorer.Components {
		for _, w := range linalg.Diagonal(component.Whiten, d) {
			heights[k] += math.Log(w)
		}
	}
	typical := stat.Mean(heights, counts)
	for k, count := range counts {
		if count < handful && !StandsApart(scorer.Components, k) {
			nats += count * max(0, heights[k]-typical)
		}
	}
	return nats
}

// StandsApart reports whether the mean of component k lies far outside all the others,
// whose own rows are at a squared distance of about d.
func StandsApart(components []pass.Component, k int) bool {
	mean := components[k].Mean
	far := float64(farPerColumn*len(mean) + farOutside)
	for j, other := range components {
		if j != k && linalg.Distance(other.Whiten, mean, other.Mean) < far {
			return false
		}
	}
	return true
}
