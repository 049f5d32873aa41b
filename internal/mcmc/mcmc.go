// Package mcmc judges the draws of Markov chains as Vehtari, Gelman, Simpson, Carpenter and
// Bürkner (2021) do. Each function takes one or more chains of the same length, at least
// MinDraws, and treats the two halves of each as chains of their own.
package mcmc

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
)

// MinDraws is the shortest chain that can be judged.
const MinDraws = 8

// Rank returns the rank-normalised R̂, which is the larger of those of the bulk and the tails,
// and the effective sample size of the bulk.
func Rank(chains [][]float64) (rHat, effective float64) {
	parts := halves(chains)
	sorted := slices.Sorted(slices.Values(slices.Concat(parts...)))
	median := (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
	folded := make([][]float64, len(parts))
	for c, part := range parts {
		for _, value := range part {
			folded[c] = append(folded[c], math.Abs(value-median))
		}
	}
	bulk := normalScores(parts)
	return max(reduction(bulk), reduction(normalScores(folded))), effectiveSize(bulk)
}

// Mean returns the mean of the draws, and its Monte Carlo standard error.
func Mean(chains [][]float64) (mean, stdErr float64) {
	mean, deviation := stat.MeanStdDev(slices.Concat(chains...), nil)
	return mean, deviation / math.Sqrt(Effective(chains))
}

// Effective returns the effective sample size for the mean.
func Effective(chains [][]float64) float64 { return effectiveSize(halves(chains)) }

func halves(chains [][]float64) (parts [][]float64) {
	for _, chain := range chains {
		parts = append(parts, chain[:len(chain)/2], chain[len(chain)-len(chain)/2:])
	}
	return parts
}

// normalScores replaces each draw with the normal quantile of its rank among them all. Ties
// share their mean rank.
func normalScores(chains [][]float64) [][]float64 {
	all := slices.Concat(chains...)
	sorted, order := slices.Clone(all), make([]int, len(all))
	floats.Argsort(sorted, order)
	for from, to := 0, 1; from < len(all); from, to = to, to+1 {
		for to < len(all) && sorted[to] == sorted[from] {
			to++
		}
		score := mathext.NormalQuantile((float64(from+1+to)/2 - 0.375) / (float64(len(all)) + 0.25))
		for _, i := range order[from:to] {
			all[i] = score
		}
	}
	return slices.Collect(slices.Chunk(all, len(chains[0])))
}

// variances returns the mean variance within the chains, and the estimate of the target's
// variance that also counts the differences between them. Both are zero if all draws are the same.
func variances(chains [][]float64) (within, total float64) {
	if all := slices.Concat(chains...); slices.Min(all) == slices.Max(all) {
		return 0, 0
	}
	n, means := float64(len(chains[0])), make([]float64, len(chains))
	for c, chain := range chains {
		var variance float64
		means[c], variance = stat.MeanVariance(chain, nil)
		within += variance / float64(len(chains))
	}
	return within, within*(n-1)/n + stat.Variance(means, nil)
}

// worstReduction stands for the infinite R̂ of chains that each keep to a value of their own.
const worstReduction = 100

// reduction returns R̂, the factor by which the spread of the draws may yet shrink.
func reduction(chains [][]float64) float64 {
	within, total := variances(chains)
	if total == 0 {
		return 1
	}
	return min(math.Sqrt(total/within), worstReduction)
}

// effectiveSize sums the autocorrelations in pairs, for as long as those are positive, and
// keeps them from rising (Geyer 1992). It is at most the number of draws.
func effectiveSize(chains [][]float64) float64 {
	n := len(chains[0])
	draws := float64(n * len(chains))
	within, total := variances(chains)
	if total == 0 {
		return draws
	}
	padded := make([]float64, 1<<bits.Len(uint(2*n-1)))
	transform, power := fourier.NewFFT(len(padded)), make([]complex128, len(padded)/2+1)
	for _, chain := range chains {
		copy(padded, chain)
		floats.AddConst(-stat.Mean(chain, nil), padded[:n])
		for f, z := range transform.Coefficients(nil, padded) {
			power[f] += complex(real(z)*real(z)+imag(z)*imag(z), 0)
		}
	}
	covariances := transform.Sequence(padded, power)
	correlation := func(lag int) float64 {
		if lag == 0 {
			return 1
		}
		return 1 - (within-covariances[lag]/float64(len(padded))/draws)/total
	}
	time, previous := -1.0, math.Inf(1)
	for lag := 0; lag+1 < n; lag += 2 {
		if previous = min(previous, correlation(lag)+correlation(lag+1)); previous <= 0 {
			break
		}
		time += 2 * previous
	}
	return draws / max(time, 1)
}
