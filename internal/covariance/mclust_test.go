package covariance

import (
	"encoding/json"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

func TestAgreesWithMclust(t *testing.T) {
	var cases []struct {
		Name    string
		Moments []rows.Moments
		Steps   map[mixture.Structure]struct {
			Parameters  int
			Covariances []float64
		}
	}
	text, err := os.ReadFile("testdata/mclust.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &cases))
	require.Len(t, cases, 3)
	for _, c := range cases {
		components, d := len(c.Moments), len(c.Moments[0].Mean)
		for _, structure := range mixture.Structures() {
			t.Run(c.Name+"/"+structure.String(), func(t *testing.T) {
				want := c.Steps[structure]
				assert.Equal(t, want.Parameters, components*(d+1)-1+structure.Parameters(components, d))

				got := maximize(t, Problem{Structure: structure}, c.Moments, nil)
				var worst float64
				theirs := &Estimate{Factors: make([]Factor, components)}
				new(Estimate).allocate(theirs.Factors, d*d)
				for k, f := range got.Factors {
					sigma := want.Covariances[k*d*d : (k+1)*d*d]
					copy(theirs.Factors[k].Covariance, sigma)
					require.True(t, theirs.Factors[k].factorize(d))
					for i, v := range linalg.Dense(f.Covariance, d) {
						worst = max(worst, math.Abs(v-sigma[i])/math.Sqrt(sigma[i/d*(d+1)]*sigma[i%d*(d+1)]))
					}
				}
				assert.LessOrEqual(t, totalCost(got, c.Moments), totalCost(theirs, c.Moments)+1e-8)
				tolerance := 1e-7
				if structure == mixture.EVE || structure == mixture.VVE {
					tolerance = 1e-4 // the reference iterations stop sooner
				}
				assert.Less(t, worst, tolerance)
			})
		}
	}
}
