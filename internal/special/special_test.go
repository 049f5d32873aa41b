package special

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDigammaAtIntegersAndHalves(t *testing.T) {
	const euler = 0.57721566490153286061
	whole, half := -euler, -euler-2*math.Ln2
	for n := 1.0; n < 60; n++ {
		assert.InDelta(t, whole, Digamma(n), 1e-14)
		assert.InDelta(t, half, Digamma(n-0.5), 1e-14)
		whole, half = whole+1/n, half+1/(n-0.5)
	}
	assert.InEpsilon(t, -1e12-euler, Digamma(1e-12), 1e-14)
	assert.InEpsilon(t, math.Log(1e200), Digamma(1e200), 1e-15)
}

func TestLogGammaAgreesWithTheStandardLibrary(t *testing.T) {
	for x := 1e-300; x < 1e300; x *= 1.07 {
		got, _ := LogGammaAndDigamma(x)
		assert.InDelta(t, LogGamma(x), got, 2e-14*max(1, math.Abs(got)), "at %g", x)
	}
}

func TestRoot(t *testing.T) {
	for want, f := range map[float64]func(float64) float64{
		math.Log(3): func(x float64) float64 { return 3 - math.Exp(x) },
		math.Ln2:    func(x float64) float64 { return math.Exp(-x) - 0.5 },
		7:           func(x float64) float64 { return 7 - x },
		-5:          func(x float64) float64 { return -9 - x },
		20:          func(x float64) float64 { return 25 - x },
	} {
		assert.InDelta(t, want, Root(f, -5, 20), 1e-11)
	}
}

func TestUniform(t *testing.T) {
	assert.Equal(t, uint64(0xe220a8397b1dcdaf), Mix(0), "the first output of SplitMix64")
	var cells [4][4]float64
	for i := range 16_000 {
		cells[int(4*Uniform(1, i))][int(4*Uniform(2, i))]++
	}
	for _, row := range cells {
		assert.InDeltaSlice(t, []float64{1000, 1000, 1000, 1000}, row[:], 130)
	}
}

func TestANegativeArgumentGivesNaN(t *testing.T) {
	for _, x := range []float64{-0.5, -1e18, math.Inf(-1)} {
		logGamma, digamma := LogGammaAndDigamma(x)
		assert.True(t, math.IsNaN(logGamma) && math.IsNaN(digamma), x)
	}
}
