package main

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/priors"
)

// richardsonGreen is their posterior of K for the galaxies, from K = 0, as the vignette of the R
// package sBIC quotes it.
var richardsonGreen = []float64{0, 0, 0, 0.061, 0.128, 0.182, 0.199, 0.160, 0.109, 0.071, 0.040, 0.023, 0.013, 0.006, 0.003}

// Their prior, on values scaled to a range of 1 about 0: K is uniform, the weights are flat,
// μ ~ N(0, 1), τ ~ Gamma(α, β) and β ~ Gamma(g, h).
const (
	mostGalaxyComponents = 30
	galaxyAlpha          = 2
	galaxyG, galaxyH     = 0.2, 10
)

// The sampler needs a conjugate prior, μ ~ N(0, 1/κτ), and a geometric K. Its draws are reweighted,
// so these two decide only the Monte Carlo error. κ suits clusters a thirtieth as wide as the range.
// A larger mean of K would let the chains linger at 40 tiny clusters, which only the conjugate prior allows.
const (
	galaxyKappa = 1e-3
	galaxyMeanK = 4
)

func (b *bench) galaxies() {
	b.say("`gibbs` samples a mixture of finite mixtures under a conjugate prior. Its partitions are reweighted to the prior of " +
		"Richardson and Green (1997), under which a component's mean does not depend on its variance.")
	for _, set := range b.publicSets("galaxies") {
		x := mat.Col(nil, 0, set.X)
		if i := slices.Index(x, 26690); i >= 0 {
			x[i] = 26960 // a slip in the R package MASS, which its manual notes
		}
		low, high := slices.Min(x), slices.Max(x)
		floats.AddConst(-(low+high)/2, x)
		floats.Scale(1/(high-low), x)

		weights := priors.FiniteMixture{Concentration: 1, MeanComponents: galaxyMeanK}
		scale, err := priors.NewWishart(priors.Full, 1, 2*galaxyG, []float64{galaxyH}) // of Ψ₀ = 2β
		if !b.ok(err) {
			return
		}
		result, err := gibbs.Fit(b.ctx, mat.NewDense(len(x), 1, x), nil, &gibbs.Settings{
			Weights: weights, Hierarchy: &priors.Hierarchy{Scale: scale}, Without: fit.Rounding,
			Prior:  priors.Spec{Mean: []float64{0}, MeanPrecision: galaxyKappa, Dof: 2 * galaxyAlpha},
			Sweeps: b.size(40_000, 200), Samples: b.size(40_000, 50), Seed: b.seed,
		})
		if !b.ok(err) {
			return
		}
		clusters, importance := make([]float64, len(x)+1), make([]float64, len(result.Samples))
		grid := newHyperGrid()
		for i, labels := range result.Samples {
			groups := groupsOf(x, labels)
			importance[i] = math.Exp(grid.logEvidence(groups, func(float64) float64 { return 1 }) -
				grid.logEvidence(groups, func(tau float64) float64 { return 1 / (galaxyKappa * tau) }))
			clusters[len(groups)] += importance[i]
		}
		posterior := weights.ComponentCounts(float64(len(x)), clusters)[:mostGalaxyComponents+1]
		for k := range posterior {
			posterior[k] /= math.Pow(1-1.0/galaxyMeanK, float64(k))
		}
		floats.Scale(1/floats.Sum(posterior), posterior)

		t := newTable("K", "Published", "Ours")
		for k := 2; k < len(richardsonGreen); k++ {
			t.add(strconv.Itoa(k), number("%.3f", richardsonGreen[k]), number("%.3f", posterior[k]))
		}
		b.print(t)
		b.say("The total variation is %.3f. After reweighting, the %d partitions count as %.0f.",
			floats.Distance(richardsonGreen, posterior[:len(richardsonGreen)], 1)/2, len(importance), math.Pow(floats.Sum(importance)/floats.Norm(importance, 2), 2))
	}
}

// A valueGroup is the count, mean and scatter of one cluster's values.
type valueGroup struct{ n, mean, scatter float64 }

func groupsOf(x []float64, labels []int32) (groups []valueGroup) {
	members := make([][]float64, slices.Max(labels)+1)
	for i, label := range labels {
		members[label] = append(members[label], x[i])
	}
	for _, values := range members {
		if n := float64(len(values)); n > 0 {
			mean, variance := stat.PopMeanVariance(values, nil)
			groups = append(groups, valueGroup{n, mean, n * variance})
		}
	}
	return groups
}

// A hyperGrid integrates each τ, and then β, by the trapezium rule on their logarithms.
type hyperGrid struct {
	logTaus, logBetas []float64
	decay             [][]float64 // exp(-βτ), by β
}

func newHyperGrid() hyperGrid {
	// A step of 0.2 is about the deviation of log τ in the largest cluster, which the rule needs.
	g := hyperGrid{logTaus: floats.Span(make([]float64, 101), -2, 18), logBetas: floats.Span(make([]float64, 81), -16, 0)}
	for _, logBeta := range g.logBetas {
		row := make([]float64, len(g.logTaus))
		for j, logTau := range g.logTaus {
			row[j] = math.Exp(-math.Exp(logBeta + logTau))
		}
		g.decay = append(g.decay, row)
	}
	return g
}

// logEvidence returns log p(values | partition) up to a constant, where μ ~ N(0, meanVariance(τ)).
func (h hyperGrid) logEvidence(groups []valueGroup, meanVariance func(tau float64) float64) float64 {
	overBeta, overTau := make([]float64, len(h.logBetas)), make([]float64, len(h.logTaus))
	for i, logBeta := range h.logBetas {
		overBeta[i] = galaxyG*logBeta - galaxyH*math.Exp(logBeta)
	}
	for _, g := range groups {
		for j, logTau := range h.logTaus {
			tau := math.Exp(logTau)
			variance := meanVariance(tau) + 1/(g.n*tau) // of the group's mean
			overTau[j] = math.Exp((galaxyAlpha+(g.n-1)/2)*logTau - (tau*g.scatter+math.Log(variance)+g.mean*g.mean/variance)/2)
		}
		for i, logBeta := range h.logBetas {
			overBeta[i] += galaxyAlpha*logBeta + math.Log(floats.Dot(overTau, h.decay[i]))
		}
	}
	return floats.LogSumExp(overBeta)
}
