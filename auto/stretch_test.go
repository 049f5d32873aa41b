package auto_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

func TestPilesInAWideTableCostNeitherClustersNorDensity(t *testing.T) {
	const n, d = 300, 80
	sample := fittest.Must(synthetic.Factors(synthetic.FactorDesign{Rows: 2 * n, Columns: d, Components: 2, Separation: 1.5, Rank: 2, Shared: true}, 1))
	sample.X = fittest.Map(sample.X, func(j int, v float64) float64 { return math.Round(1000*max(v, 0)) * float64(1-j%2*2) })
	seen, unseen := sample.X.Slice(0, n, 0, d), sample.X.Slice(n, 2*n, 0, d)
	heldOut := func(r fit.Result) float64 {
		return floats.Sum(fittest.Must(r.Density().Predict(t.Context(), unseen)).LogDensity) / n
	}
	result := fittest.Must(auto.Fit(t.Context(), seen, nil, nil))
	ari, _ := fittest.Score(t, result, sample)
	require.Greater(t, ari, 0.95)
	plain := fittest.Must(vb.Fit(t.Context(), seen, nil, nil))
	// About half of the values are zeros, and each gains several nats.
	assert.Greater(t, heldOut(result), heldOut(plain)+d)
	assert.InEpsilon(t, floats.Sum(fittest.Must(result.Density().Predict(t.Context(), seen)).LogDensity), result.LogLikelihood, 1e-9)
	assert.Equal(t, result.ELBO, fittest.Must(auto.Fit(t.Context(), seen, nil, &auto.Settings{Transform: []string{"auto"}})).ELBO)

	// That gain must not make a row look ordinary when its values are wiped out.
	wiped := fittest.Map(unseen, func(j int, v float64) float64 { return v * float64(j/2%2) })
	meanP := func(r fit.Result) float64 {
		detector := fittest.Must(mixture.Calibrate(t.Context(), r.Density(), unseen, 0.05))
		return stat.Mean(fittest.Must(detector.Detect(t.Context(), wiped)).PValue, nil)
	}
	assert.Less(t, meanP(result), meanP(plain)+0.05)
}
