package mixture

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
)

// RowMoments is [Moments], with the means and covariances of the rows of x, which each cluster counts
// by its responsibility. Under heavy tails and a log, those of the density itself come largely from
// values that were never seen. Gaps are filled with draws from a fixed seed. Nil weights mean ones.
func RowMoments(ctx context.Context, density Density, x mat.Matrix, weights []float64) (*Mixture, error) {
	// The density's moments count as this part of a row, so that a cluster of few rows has a covariance.
	const backing = 1e-6

	own, err := Moments(density)
	if err != nil {
		return nil, err
	}
	c, _ := Compose(density)
	var resp mat.Dense
	if err := c.Responsibilities(ctx, &resp, x); err != nil {
		return nil, err
	}
	n, _ := resp.Dims()
	if n == 0 || weights != nil && len(weights) != n {
		return nil, fmt.Errorf("%d rows and %d weights: want some rows, and no weights or one for each", n, len(weights))
	}
	filled, err := c.ImputeRandom(ctx, x, rand.NewPCG(0, 0))
	if err != nil {
		return nil, err
	}
	shares, means, covariances := own.Parameters()
	for k := range shares {
		counts := mat.Col(nil, k, &resp)
		if weights != nil {
			floats.Mul(counts, weights)
			floats.Scale(float64(n)/floats.Sum(weights), counts)
		}
		total := backing + floats.Sum(counts)
		floats.Scale(1/total, counts)
		floats.Scale(backing/total, means[k])
		floats.Scale(backing/total, covariances[k])
		addMoments(means[k], covariances[k], filled, counts)
	}
	return build(c.momentStructure(), shares, means, covariances, own.noise)
}

// addMoments adds Σ wᵢ xᵢ to mean, and then Σ wᵢ (xᵢ - mean)(xᵢ - mean)ᵀ to covariance, or to its diagonal.
func addMoments(mean, covariance []float64, x *mat.Dense, weights []float64) {
	d := len(mean)
	for i, w := range weights {
		floats.AddScaled(mean, w, x.RawRowView(i))
	}
	shift := make([]float64, d)
	for i, w := range weights {
		if w < negligible {
			continue
		}
		floats.Scale(math.Sqrt(w), floats.SubTo(shift, x.RawRowView(i), mean))
		for j, s := range shift {
			if len(covariance) == d {
				covariance[j] += s * s
			} else {
				floats.AddScaled(covariance[j*d:][:j+1], s, shift[:j+1])
			}
		}
	}
	if len(covariance) > d {
		linalg.Mirror(covariance, d)
	}
}
