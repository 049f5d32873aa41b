// Package special holds the scalar numerics that gonum lacks or computes too coarsely.
package special

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// The logarithms of π and 2π, which the compiler does not work out.
const (
	LogPi  = 1.14472988584940017414342735135305871164729481291531
	Log2Pi = LogPi + math.Ln2
)

// LogGammaAndDigamma returns log Γ(x) and its derivative ψ(x) for x > 0. Variational Bayes
// needs them in pairs, and they share one logarithm. Both come from Stirling's series, after
// the argument has been raised by Γ(x+1) = x Γ(x). gonum's ψ is off by up to 5e-11.
func LogGammaAndDigamma(x float64) (logGamma, digamma float64) {
	if x < 0 { // which the steps below might never raise
		return math.NaN(), math.NaN()
	}
	if x < 10 {
		product, slope := 1.0, 0.0
		for ; x < 10; x++ {
			product, slope = product*x, slope*x+product
		}
		logGamma, digamma = -math.Log(product), -slope/product
	}
	logX, u := math.Log(x), 1/x
	v := u * u
	// The terms are B₂ₙ / (2n (2n-1) x²ⁿ⁻¹), with the Bernoulli numbers B, and their derivatives.
	logGamma += (x-0.5)*logX - x + Log2Pi/2 +
		u*(1.0/12-v*(1.0/360-v*(1.0/1260-v*(1.0/1680-v*(1.0/1188-v*(691.0/360360-v*(1.0/156)))))))
	digamma += logX - u/2 - v*(1.0/12-v*(1.0/120-v*(1.0/252-v*(1.0/240-v*(1.0/132-v*(691.0/32760-v*(1.0/12)))))))
	return logGamma, digamma
}

// Digamma returns ψ(x) for x > 0.
func Digamma(x float64) float64 {
	_, digamma := LogGammaAndDigamma(x)
	return digamma
}

// LogGamma returns log Γ(x) for x > 0.
func LogGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

// Root returns where the decreasing function f crosses zero in [low, high], or the end
// nearer to that. It uses false position with the Illinois rule.
func Root(f func(float64) float64, low, high float64) float64 {
	fLow, fHigh := f(low), f(high)
	if fLow <= 0 {
		return low
	}
	if fHigh >= 0 {
		return high
	}
	x, lastSign := low, 0
	for range 200 {
		previous := x
		x = (low*fHigh - high*fLow) / (fHigh - fLow)
		value := f(x)
		if value == 0 || math.Abs(x-previous) <= 1e-13*(1+math.Abs(x)) {
			break
		}
		if value > 0 {
			if lastSign > 0 {
				fHigh /= 2
			}
			low, fLow, lastSign = x, value, 1
		} else {
			if lastSign < 0 {
				fLow /= 2
			}
			high, fHigh, lastSign = x, value, -1
		}
	}
	return x
}

// Mix scrambles the bits of x (the output function of SplitMix64). It turns a seed and a
// row's index into a random number that every thread and process agrees on.
func Mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Uniform returns the number in [0, 1) that belongs to a seed and an index.
func Uniform(seed uint64, index int) float64 {
	return float64(Mix(Mix(seed)+uint64(index))>>11) / (1 << 53)
}

// LogGammaRatio returns log(Γ(a+h) / (Γ(a) aʰ)), which tends to 0 as a grows. For large a
// the log gammas would cancel, so their Stirling series are subtracted term by term.
func LogGammaRatio(a, h float64) float64 {
	b := a + h
	if a < 200 {
		return LogGamma(b) - LogGamma(a) - h*math.Log(a)
	}
	return (b-0.5)*math.Log1p(h/a) - h + (1/b-1/a)/12 - (1/(b*b*b)-1/(a*a*a))/360
}

// Normalize turns log weights into probabilities, and returns the log of their sum.
func Normalize(logs []float64) float64 {
	total := floats.LogSumExp(logs)
	for k, value := range logs {
		logs[k] = math.Exp(value - total)
	}
	return total
}
