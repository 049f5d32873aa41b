// Package interval summarises a metric over seeds, with 95% confidence intervals.
package interval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// tail is the probability beyond each end of an interval.
const tail = 0.025

// An Estimate is a statistic of N values. Low and High are NaN if the values are too few for
// an interval, and Value is NaN if there are none.
type Estimate struct {
	Value, Low, High float64
	N                int
}

// known returns the values that are not NaN, and an Estimate of them that is yet to be filled.
func known(values []float64) ([]float64, Estimate) {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	return values, Estimate{Value: math.NaN(), Low: math.NaN(), High: math.NaN(), N: len(values)}
}

// Mean returns the mean with Student's t interval. Like the others, it leaves out NaN.
func Mean(values []float64) Estimate {
	values, e := known(values)
	e.Value = stat.Mean(values, nil) // NaN if there are none
	if n := float64(e.N); n > 1 {
		t := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(1 - tail)
		half := t * stat.StdErr(stat.StdDev(values, nil), n)
		e.Low, e.High = e.Value-half, e.Value+half
	}
	return e
}

// Share returns the mean of zeros and ones, with Wilson's score interval.
func Share(values []float64) Estimate {
	e := Mean(values)
	if n, p := float64(e.N), e.Value; n > 1 {
		z := distuv.UnitNormal.Quantile(1 - tail)
		centre, half := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
		e.Low, e.High = (centre-half)/(1+z*z/n), (centre+half)/(1+z*z/n)
		switch p { // exactly, in spite of rounding
		case 0:
			e.Low = 0
		case 1:
			e.High = 1
		}
	}
	return e
}

// Median returns the median, between the closest pair of order statistics that holds it with
// probability 95% or more. That takes six values.
func Median(values []float64) Estimate {
	values, e := known(values)
	if e.N == 0 {
		return e
	}
	slices.Sort(values)
	e.Value = values[(e.N-1)/2]/2 + values[e.N/2]/2
	for i := 0; unlikely(i, e.N); i++ {
		e.Low, e.High = values[i], values[e.N-1-i]
	}
	return e
}

// unlikely reports whether at most k heads in n tosses of a coin lie in the lower tail.
func unlikely(k, n int) bool {
	return n > 0 && distuv.Binomial{N: float64(n), P: 0.5}.CDF(float64(k)) <= tail
}
