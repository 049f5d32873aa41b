package experiments

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
)

// Starts that are made here, so that every method of an experiment begins at the same place.
const (
	// startAtRows has random rows as its means, and the data's variances.
	startAtRows = "rows"

	// startOnPoint is that start with its last component shrunk onto the most outlying row.
	startOnPoint = "point"
)

// Variances, as shares of the data's.
const (
	pointVariance = 0.01  // of the component on one point
	hardVariance  = 1e-12 // so small that each row goes wholly to its nearest mean
)

func (o *options) makesStart() bool { return o.Start == startAtRows || o.Start == startOnPoint }

func (o *options) start(s *Sample, k int, seed uint64) (*mixture.Mixture, error) {
	scaler, err := dataset.FitScaler(s.X, s.Weights)
	if err != nil {
		return nil, err
	}
	n, d := s.X.Dims()
	usable := slices.DeleteFunc(rand.New(rand.NewPCG(seed, startStream)).Perm(n), func(i int) bool {
		return lists.Weight(s.Weights, i) == 0 || floats.HasNaN(s.X.RawRowView(i))
	})
	if len(usable) < k {
		return nil, fmt.Errorf("the start needs %d complete rows, and there are %d", k, len(usable))
	}

	variances := floats.MulTo(make([]float64, d), scaler.Scale, scaler.Scale)
	// The first E-step is like those that follow it.
	if o.Variance > 0 {
		variances = slices.Repeat([]float64{o.Variance}, d)
	} else if o.spec.Name() == method.KMeans {
		variances = slices.Repeat([]float64{hardVariance * floats.Max(variances)}, d)
	}
	means, covariances := collect(usable[:k], s.X.RawRowView), slices.Repeat([][]float64{variances}, k)
	if o.Start == startOnPoint {
		z, err := scaler.Apply(s.X)
		if err != nil {
			return nil, err
		}
		rest := usable[k-1:]
		distances := collect(rest, func(i int) float64 { return floats.Norm(z.RawRowView(i), 2) })
		means[k-1] = s.X.RawRowView(rest[floats.MaxIdx(distances)])
		covariances[k-1] = floats.ScaleTo(make([]float64, d), pointVariance, variances)
	}
	return mixture.New(mixture.Diagonal, slices.Repeat([]float64{1 / float64(k)}, k), means, covariances)
}
