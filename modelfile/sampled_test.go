package modelfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

func TestLaterWeightPriorsSurviveAsFormat2(t *testing.T) {
	x := twoClusters(2)
	for _, prior := range []priors.Exchangeable{priors.PitmanYor{Concentration: 1, Discount: 0.2}, priors.FiniteMixture{Concentration: 2, MeanComponents: 5}} {
		sampled, err := gibbs.Fit(t.Context(), x, nil, &gibbs.Settings{Weights: prior, Sweeps: 10})
		require.NoError(t, err)
		back := roundTrip(t, &Model{Result: sampled}, x).Result.(*gibbs.Result)
		assert.Equal(t, prior, back.Weights)
		assert.Equal(t, sampled.Diagnostics, back.Diagnostics)
		assert.Equal(t, prior, roundTrip(t, &Model{Result: sampled.Variational}, x).Result.(*vb.Result).Weights)

		for _, result := range []fit.Result{sampled, sampled.Variational} {
			text, err := Model{Result: result}.MarshalJSON()
			require.NoError(t, err)
			assert.Contains(t, string(text), `"format": 2`)
		}
	}
}
