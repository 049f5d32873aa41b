package gibbs

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

// The chain has a row for each copy that a weight stands for.

// tableOf returns the copies, shuffled if random is not nil, and the row of x that each is of.
func tableOf(x mat.Matrix, weights []float64, random *rand.Rand) (t *table, origins []int, err error) {
	n, d := x.Dims()
	for i := range n {
		for range int(lists.Weight(weights, i)) {
			origins = append(origins, i)
		}
	}
	if random != nil {
		random.Shuffle(len(origins), func(a, b int) { origins[a], origins[b] = origins[b], origins[a] })
	}
	t, err = newTable(linalg.PickRows(x, origins).RawMatrix().Data, d)
	return t, origins, err
}

// keepFirstCopies turns labels of the copies into labels of the rows.
func (r *Result) keepFirstCopies(weights []float64) {
	if weights == nil {
		return
	}
	r.Labels = firstCopies(r.Labels, weights)
	for s, labels := range r.Samples {
		r.Samples[s] = firstCopies(labels, weights)
	}
}

func firstCopies[T int | int32](labels []T, weights []float64) []T {
	first := make([]T, len(weights))
	for i, w := range weights {
		if first[i] = -1; w > 0 {
			first[i], labels = labels[0], labels[int(w):]
		}
	}
	return first
}
