package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/method"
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

func TestAnUpdateRescalesSharesAsTheFitDid(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(contentOf(t, faithfulCSV)), "\n")
	data := tempFile(t, "shares.csv", lines[0]+",share\n"+strings.Join(lines[1:], ",0.001\n")+",0.001\n")
	for _, name := range method.Takers(method.Update) {
		for _, flags := range [][]string{nil, {"--family", "t"}} {
			before, path := fitted(t, append(flags, data, "--method", name, "-k", "2", "--max-iter", "5", "--weights", "share")...)
			for _, times := range []float64{2, 3} {
				succeed(t, "update", path, data, "--weights", "share", "-o", path)
				after, err := modelfile.Load(path)
				require.NoError(t, err)
				assert.InEpsilon(t, times*before.Common().Weight, after.Common().Weight, 1e-9, name)
			}
		}
	}
}
