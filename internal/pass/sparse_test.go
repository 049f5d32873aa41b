package pass

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
)

// scattered returns many correlated components in mixed units, some of which overlap, and rows
// from them with a few outliers.
func scattered(random *rand.Rand, k, d int) (scorer *Scorer, x, weights []float64) {
	scorer = &Scorer{}
	for c := range k {
		mean, whiten := make([]float64, d), make([]float64, d*d)
		for j := range d {
			unit := math.Pow(10, float64(j%3))
			if mean[j] = 12 * unit * random.NormFloat64(); c%4 == 3 {
				mean[j] = scorer.Components[c-1].Mean[j] + 4*unit*random.Float64()*random.NormFloat64()
			}
			for a := j + 1; a < d; a++ {
				whiten[a*d+j] = 0.1 * random.NormFloat64() / unit
			}
			whiten[j*d+j] = (1 + random.Float64()) / unit
		}
		scorer.Components = append(scorer.Components, Component{Offset: 3 * random.NormFloat64(), Mean: mean, Whiten: whiten})
	}
	for i := range sparseRows*k + 77 {
		c, z := scorer.Components[i%k], make([]float64, d)
		for j := range z {
			if z[j] = random.NormFloat64(); i%97 == 0 {
				z[j] *= 30 * random.Float64()
			}
		}
		x, weights = append(x, floats.AddTo(z, linalg.Times(linalg.Unwhiten(c.Whiten, d), z), c.Mean)...), append(weights, 2*random.Float64())
	}
	x[len(x)-1] = math.NaN()
	return scorer, x, weights
}

func TestASparsePassIsExactWhateverItsHints(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, d := range []int{fewestSparseColumns, 13} {
		scorer, x, weights := scattered(random, fewestSparse+d, d)
		data := FromRows(x, d, weights, nil)
		summarize := func(request Request) *Summary {
			summary, err := data.Summarize(t.Context(), scorer, request)
			require.NoError(t, err)
			return summary
		}
		dense := summarize(Request{LogMax: true, Entropy: true})
		require.Nil(t, data.hints.owners)
		sparse := summarize(Request{LogMax: true})
		require.NotNil(t, data.hints.owners)
		assert.InEpsilon(t, dense.LogNormalizer, sparse.LogNormalizer, 1e-13)
		assert.InEpsilon(t, dense.LogMax, sparse.LogMax, 1e-11)
		for k, want := range dense.Moments {
			got := sparse.Moments[k]
			assert.InEpsilon(t, want.Count, got.Count, 1e-11)
			assert.Less(t, floats.Distance(want.Scatter, got.Scatter, 2), 1e-11*floats.Norm(want.Scatter, 2))
		}

		want := slices.Clone(sparse.values)
		assert.Equal(t, want, summarize(Request{LogMax: true, Threads: 1}).values, "from good hints")
		for i := 0; i < len(weights); i += 60 {
			data.hints.owners[i].Store(data.hints.owners[i].Load() ^ 1)
		}
		assert.Equal(t, want, summarize(Request{LogMax: true}).values, "from some bad ones")
		data.hints = nil
		assert.Equal(t, want, summarize(Request{LogMax: true}).values, "from none, as in a stream")
	}
}
