// Package paired compares methods that were measured on the same draws or data sets.
package paired

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/experiments/internal/interval"
	"github.com/gmm/gmm/internal/lists"
)

// Level is the chance of a false finding that is accepted.
const Level = 0.05

// A Test is a two-sided test that paired differences are centred on zero.
type Test string

// The tests. On zeros and ones, the sign test is McNemar's exact test.
const (
	StudentsT Test = "t"
	Sign      Test = "sign"
)

// A Difference is an estimate of paired differences, with its test.
//
// The functions that make one leave out NaN. An infinite difference, as where one method
// failed, has a sign but no size: it counts in the test, and not in the estimate.
type Difference struct {
	interval.Estimate
	Test Test
	P    float64 // NaN if there are fewer than two pairs
	Side int     // the sign that the test favours
}

// Mean returns the mean difference with Student's t test. Where that is not defined, since the
// differences are constant or some are infinite, it takes the sign test.
func Mean(differences []float64) Difference {
	values := finite(differences)
	d := signTest(differences, interval.Mean(values))
	if len(values) < 2 || slices.ContainsFunc(differences, func(x float64) bool { return math.IsInf(x, 0) }) {
		return d
	}
	const roundingError = 10 * 0x1p-52 // below which R's t.test also calls data constant
	n := float64(len(values))
	if stdErr := stat.StdErr(stat.StdDev(values, nil), n); stdErr > roundingError*math.Abs(d.Value) {
		d.Test, d.Side = StudentsT, cmp.Compare(d.Value, 0)
		d.P = 2 * distuv.StudentsT{Sigma: 1, Nu: n - 1}.CDF(-math.Abs(d.Value)/stdErr)
	}
	return d
}

// Median returns the median difference with the sign test, which its interval inverts.
func Median(differences []float64) Difference {
	return signTest(differences, interval.Median(finite(differences)))
}

// Share returns the mean of differences of zeros and ones, with the sign test. The interval is
// Agresti and Min's: Wald's, after half a pair is added to each of the four kinds.
func Share(differences []float64) Difference {
	values := finite(differences)
	e := interval.Mean(values)
	if e.N > 1 {
		up, down := signs(values)
		n := float64(e.N) + 2
		centre := (up - down) / n
		half := distuv.UnitNormal.Quantile(1-Level/2) * math.Sqrt(up+down+1-n*centre*centre) / n
		e.Low, e.High = max(-1, centre-half), min(1, centre+half)
	}
	return signTest(differences, e)
}

func finite(values []float64) []float64 {
	return slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}

func signs(values []float64) (positive, negative float64) {
	count := func(test func(float64) bool) float64 { return float64(floats.Count(test, values)) }
	return count(func(x float64) bool { return x > 0 }), count(func(x float64) bool { return x < 0 })
}

func signTest(differences []float64, e interval.Estimate) Difference {
	up, down := signs(differences)
	d := Difference{Estimate: e, Test: Sign, P: 1, Side: cmp.Compare(up, down)}
	switch {
	case len(slices.DeleteFunc(slices.Clone(differences), math.IsNaN)) < 2:
		d.P = math.NaN()
	case up != down:
		d.P = min(1, 2*distuv.Binomial{N: up + down, P: 0.5}.CDF(min(up, down)))
	}
	return d
}

// Holm returns p-values adjusted so that the chance of any false finding among them is at most
// the level at which they are read. NaN stays NaN, and is not counted.
func Holm(p []float64) []float64 {
	order := slices.DeleteFunc(lists.UpTo(len(p)), func(i int) bool { return math.IsNaN(p[i]) })
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, highest := slices.Clone(p), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, float64(len(order)-rank)*p[i]))
		adjusted[i] = highest
	}
	return adjusted
}
