package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/fittest"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
)

func TestWhatAFitHasShownIsNeverReused(t *testing.T) {
	x := fittest.Blobs(1, 3, 3, 60, 50, 70).X
	for _, name := range []string{method.MLE, method.VB, method.KMeans} {
		var early []*mixture.Mixture
		var late []func() (*mixture.Mixture, error)
		spec := method.Spec{Method: name, Components: 4}
		unwatched, err := spec.Fit(t.Context(), x, nil)
		require.NoError(t, err)
		spec.Hook = func(p fit.Progress) error {
			m, err := p.Mixture()
			early, late = append(early, m), append(late, p.Mixture)
			return err
		}
		watched, err := spec.Fit(t.Context(), x, nil)
		require.NoError(t, err)

		assert.Equal(t, watched.Common().Trace, unwatched.Common().Trace, name)
		require.NotEmpty(t, late)
		for i, again := range late {
			m, err := again()
			require.NoError(t, err)
			assert.Equal(t, early[i], m, "%s, call %d", name, i)
		}
	}
}
