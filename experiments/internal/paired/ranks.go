package paired

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/special"
)

// A Ranking compares k methods over N data sets, as Demšar (2006) recommends.
type Ranking struct {
	Mean []float64 // each method's mean rank; 1 is the best, and ties share their ranks
	P    float64   // of Friedman's test that all rank alike

	// Critical is the gap in mean rank past which Nemenyi's test tells two methods apart.
	Critical float64
}

// Rank ranks two or more methods. Each row has their scores on one data set, higher being better.
func Rank(scores [][]float64) Ranking {
	n, k := float64(len(scores)), float64(len(scores[0]))
	r := Ranking{Mean: make([]float64, len(scores[0])), P: 1}
	middle := (k + 1) / 2
	var total, between float64 // sums of squares of the ranks
	for _, row := range scores {
		for j, score := range row {
			rank := middle
			for _, other := range row {
				if other > score {
					rank += 0.5
				} else if other < score {
					rank -= 0.5
				}
			}
			r.Mean[j] += rank
			total += (rank - middle) * (rank - middle)
		}
	}
	for j := range r.Mean {
		r.Mean[j] /= n
		between += n * (r.Mean[j] - middle) * (r.Mean[j] - middle)
	}
	if total > 0 { // this form of Friedman's statistic allows for ties
		r.P = distuv.ChiSquared{K: k - 1}.Survival(n * (k - 1) * between / total)
	}
	r.Critical = rangeQuantile(1-Level, k) * math.Sqrt(k*(k+1)/(12*n))
	return r
}

// rangeQuantile returns a quantile of the range of k standard normal values, whose distribution
// function is k ∫ φ(z) (Φ(z) - Φ(z - q))^(k-1) dz.
func rangeQuantile(p, k float64) float64 {
	const reach, nodes = 9, 256 // φ(9) is 1e-18
	normal := distuv.UnitNormal
	return special.Root(func(q float64) float64 {
		density := func(z float64) float64 { return k * normal.Prob(z) * math.Pow(normal.CDF(z)-normal.CDF(z-q), k-1) }
		return p - quad.Fixed(density, -reach, reach, nodes, nil, 0)
	}, 0, 2*reach)
}
