package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/modelfile"
)

// A converged fit is a fixed point of an update with its own rows, but only under its own settings.
func TestUpdateGoesOnUnderTheSettingsOfTheFit(t *testing.T) {
	for _, structure := range []string{"full", "diag", "tied", "VEV"} {
		before, path := fitted(t, faithfulCSV, "--method", "mle", "-k", "2", "--ridge", "0.5", "--covariance", structure,
			"--tol", "0", "--max-iter", "200", "--threads", "1")
		want := option.Values{"components": "2", "ridge": "0.5", "covariance": structure, "tol": "0", "max_iter": "200"}
		assert.Equal(t, want, before.Common().Settings)
		for range 2 {
			succeed(t, "update", path, faithfulCSV, "-o", path, "--population", "272")
			after, err := modelfile.Load(path)
			require.NoError(t, err)
			assertSameParameters(t, before, after, 1e-5)
			assert.Equal(t, want, after.Common().Settings)
		}
	}
}

func TestHelpSaysWhichMethodsTakeAFlag(t *testing.T) {
	help := succeed(t, "fit", "--help").stdout
	assert.Regexp(t, `--ridge R +mle, map, cem: add R`, help)
	assert.Regexp(t, `--max-iter N +stop a run after N iterations; not for gibbs \(default:\s+3000\)`, help)
}
