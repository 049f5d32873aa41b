package compare

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/mixture"
)

func TestKLOfShiftedGaussians(t *testing.T) {
	// The log ratio is normal, with mean δ²/2 and deviation δ = 2.
	p := evenMixture(mixture.Diagonal, [][]float64{{0, 0, 0}}, [][]float64{{1, 4, 1}})
	q := evenMixture(mixture.Diagonal, [][]float64{{0, 4, 0}}, [][]float64{{1, 4, 1}})
	got, err := KL(t.Context(), p, q, nil)
	require.NoError(t, err)
	assert.InDelta(t, 2, got.Nats, 4*got.StandardError)
	assert.InEpsilon(t, 2/math.Sqrt(100_000), got.StandardError, 0.02)

	got, err = KL(t.Context(), p, p, &KLSettings{Samples: 100})
	require.NoError(t, err)
	assert.Zero(t, got)

	_, err = KL(t.Context(), p, q, &KLSettings{Samples: 1})
	require.ErrorContains(t, err, "Samples is 1")
	_, err = KL(t.Context(), p, evenMixture(mixture.Full, [][]float64{{0}}, [][]float64{{1}}), nil)
	require.ErrorContains(t, err, "3 and 1 columns")
}

func ExampleKL() {
	p, _ := mixture.New(mixture.Full, []float64{1}, [][]float64{{0}}, [][]float64{{1}})
	q, _ := mixture.New(mixture.Full, []float64{1}, [][]float64{{0}}, [][]float64{{4}})
	divergence, err := KL(context.Background(), p, q, nil)
	if err != nil {
		panic(err)
	}
	fmt.Printf("%.2f ± %.3f nats\n", divergence.Nats, divergence.StandardError)
	// Output: 0.32 ± 0.002 nats
}
