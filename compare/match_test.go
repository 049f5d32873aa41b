package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/gmm/gmm/mixture"
)

// evenMixture returns a mixture whose weights are equal.
func evenMixture(structure mixture.Structure, means, covariances [][]float64) *mixture.Mixture {
	m, err := mixture.New(structure, slices.Repeat([]float64{1 / float64(len(means))}, len(means)), means, covariances)
	if err != nil {
		panic(err)
	}
	return m
}

func TestAssignRowsFindsTheCheapestOfAll(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		rows := 1 + rng.IntN(5)
		columns := rows + rng.IntN(2)
		cost := mat.NewDense(rows, columns, nil)
		cost.Apply(func(int, int, float64) float64 { return float64(rng.IntN(12) - 2) }, cost)
		total := func(columnOf []int) (sum float64) {
			for i, j := range columnOf {
				sum += cost.At(i, j)
			}
			return sum
		}
		all, least := combin.Permutations(columns, rows), math.Inf(1)
		for _, columnOf := range all {
			least = min(least, total(columnOf))
		}
		got := assignRows(cost)
		require.Contains(t, all, got)
		require.InDelta(t, least, total(got), 0)
	}
}

func TestMatchTellsComponentsApartByCovariance(t *testing.T) {
	origin := []float64{0, 0}
	a := evenMixture(mixture.Full, [][]float64{origin, {50, 0}, origin}, [][]float64{{9, 1, 1, 1}, {1, 0, 0, 1}, {1, 1, 1, 9}})
	b := evenMixture(mixture.Diagonal, [][]float64{origin, origin}, [][]float64{{1, 8}, {8, 1}})
	partner, err := Match(a, b)
	require.NoError(t, err)
	assert.Equal(t, []int{1, -1, 0}, partner)
	partner, err = Match(b, a)
	require.NoError(t, err)
	assert.Equal(t, []int{2, 0}, partner)

	_, err = Match(a, evenMixture(mixture.Full, [][]float64{{0}}, [][]float64{{1}}))
	require.ErrorContains(t, err, "2 and 1 columns")
}

func ExampleMatch() {
	variances := [][]float64{{1}, {1}}
	a, _ := mixture.New(mixture.Full, []float64{0.5, 0.5}, [][]float64{{0}, {5}}, variances)
	b, _ := mixture.New(mixture.Full, []float64{0.6, 0.4}, [][]float64{{5.2}, {-0.1}}, variances)
	fmt.Println(Match(a, b))
	// Output: [1 0] <nil>
}
