package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
)

// unitGaussians returns the mixture of unit spheres with these weights and means.
func (b *bench) unitGaussians(weights []float64, means ...[]float64) *mixture.Mixture {
	m, err := mixture.New(mixture.Diagonal, weights, means, slices.Repeat([][]float64{slices.Repeat([]float64{1}, len(means[0]))}, len(means)))
	b.ok(err)
	return m
}

func (b *bench) drawFrom(m *mixture.Mixture, n, draw int) *mat.Dense {
	x, _ := m.Sample(n, rand.NewPCG(b.seed, uint64(draw)))
	return x
}

func (b *bench) coverage() {
	draws, replicates := b.size(200, 2), b.size(199, 9)
	b.say("`compare.IntervalsOf` at %d replicates, on %d draws of 500 rows from two unit Gaussians in two columns, 3 apart, with "+
		"the weights 0.6 and 0.4. `mle` is told K. For the others, a draw in which the fit has another K is left out.", replicates, draws)
	truth := b.unitGaussians([]float64{0.6, 0.4}, []float64{0, 0}, []float64{3, 0})
	weights, means, _ := truth.Parameters()
	t := newTable("Method", "Draws with K = 2", "Weights covered", "Means covered", "Variances covered")
	for _, spec := range []method.Spec{{Method: method.MLE, Components: 2}, {Method: method.VB}, {Method: method.DPMM}, {Method: method.Gibbs}, {Method: "auto"}} {
		if !b.wants(spec.Method) {
			continue
		}
		var covered, total [3]int
		tally := func(kind int, v compare.Interval, value float64) {
			if total[kind]++; v.Low <= value && value <= v.High {
				covered[kind]++
			}
		}
		for draw := range draws {
			x := b.drawFrom(truth, 500, draw)
			result, err := spec.Fit(b.ctx, x, nil)
			if !b.ok(err) || result.Common().Mixture.Len() != 2 {
				continue
			}
			p, err := compare.IntervalsOf(b.ctx, result, x, nil, &compare.ReplicateSettings{Replicates: replicates, Seed: uint64(draw)})
			partners, errMatch := compare.Match(truth, result.Common().Mixture)
			if !b.ok(err) || !b.ok(errMatch) {
				continue
			}
			tally(0, p.Weights[partners[0]], weights[0])
			for k, partner := range partners {
				for j, mean := range means[k] {
					tally(1, p.Means[partner][j], mean)
					tally(2, p.Covariances[partner][j*(len(p.Covariances[partner])-1)], 1)
				}
			}
		}
		t.add("`"+spec.Method+"`", outOf(total[0], draws), outOf(covered[0], total[0]), outOf(covered[1], total[1]), outOf(covered[2], total[2]))
	}
	b.print(t)
}

func (b *bench) doubt() {
	const apart = 3.5
	draws, thirds := b.size(100, 1), []float64{1.0 / 3, 1.0 / 3, 1.0 / 3}
	b.say("The sampler at its defaults, on %d draws of 90 rows from unit Gaussians in two columns. Neighbours are %g apart.", draws, apart)
	t := newTable("Truth", "P(K = 1) above 0.9", "Mean P(K = 1)", "Mean P(true K)", "Converged")
	for _, c := range []struct {
		name  string
		truth *mixture.Mixture
	}{
		{"three in a triangle", b.unitGaussians(thirds, []float64{0, 0}, []float64{apart, 0}, []float64{apart / 2, apart * math.Sqrt(0.75)})},
		{"three in a line", b.unitGaussians(thirds, []float64{0, 0}, []float64{apart, 0}, []float64{2 * apart, 0})},
		{"one", b.unitGaussians([]float64{1}, []float64{0, 0})},
		{"one, in ten columns", b.unitGaussians([]float64{1}, make([]float64, 10))},
	} {
		if !b.wants(c.name) {
			continue
		}
		var sure, converged int
		mean := make([]float64, 4)
		for draw := range draws {
			r, err := gibbs.Fit(b.ctx, b.drawFrom(c.truth, 90, draw), nil, nil)
			if !b.ok(err) {
				continue
			}
			floats.AddScaled(mean, 1/float64(draws), padded(r.ClusterCounts, 4)[:4])
			sure, converged = sure+lists.OneIf(r.ClusterCounts[1] > 0.9), converged+lists.OneIf(r.Status == fit.Converged)
		}
		t.add(c.name, outOf(sure, draws), number("%.2f", mean[1]), number("%.2f", mean[c.truth.Len()]), outOf(converged, draws))
	}
	b.print(t)
}

func padded(values []float64, n int) []float64 {
	return slices.Concat(values, make([]float64, max(0, n-len(values))))
}
