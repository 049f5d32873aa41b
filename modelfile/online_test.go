package modelfile_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

func TestOnlineUpdatesGoOnFromAFileWithTheSameBits(t *testing.T) {
	data, err := synthetic.Gaussians(synthetic.Design{Columns: 3, Components: 3, Rows: 500, Separation: 4}, 1)
	require.NoError(t, err)
	data.X.Set(310, 1, math.NaN())
	specs := []method.Spec{
		{Method: method.MLE, Components: 3, Noise: true},
		{Method: method.DPMM, ConcentrationPrior: &priors.Gamma{Shape: 1, Rate: 1}},
	}
	for _, structure := range mixture.Structures() {
		specs = append(specs, method.Spec{Method: method.MLE, Components: 3, Covariance: structure, Control: fit.Control{Without: fit.Moves | fit.MultiStart}})
	}
	for _, structure := range []mixture.Structure{mixture.Full, mixture.Tied, mixture.Diagonal, mixture.Spherical} {
		specs = append(specs, method.Spec{Covariance: structure})
	}
	for _, spec := range specs {
		first, err := spec.Fit(t.Context(), data.X.Slice(0, 200, 0, 3), nil)
		require.NoError(t, err)
		update := func(model *modelfile.Model, batch mat.Matrix, schedule fit.Schedule) {
			switch r := model.Result.(type) {
			case *mle.Result:
				model.Result, err = r.Update(t.Context(), batch, nil, schedule, 0)
			case *vb.Result:
				model.Result, err = r.Update(t.Context(), batch, nil, schedule, 0)
			}
			require.NoError(t, err)
		}
		steady, stopped, schedule := modelfile.Model{Result: first}, modelfile.Model{Result: first}, fit.Schedule{Decay: 0.6}
		for row := 200; row < 500; row += 100 {
			text, err := stopped.MarshalJSON()
			require.NoError(t, err)
			require.NoError(t, stopped.UnmarshalJSON(text))
			update(&steady, data.X.Slice(row, row+100, 0, 3), fit.Schedule{Decay: 0.6})
			update(&stopped, data.X.Slice(row, row+100, 0, 3), schedule)
			schedule = fit.Schedule{} // the file remembers it
		}
		want, err := steady.MarshalJSON()
		require.NoError(t, err)
		got, err := stopped.MarshalJSON()
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), "%s, %s", spec.Name(), spec.Covariance)
		assert.Equal(t, 500.0, stopped.Common().Weight)
	}
}
