package dataset

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
)

// A PCA projects rows onto their principal axes: scores = (x - Mean) Axes.
type PCA struct {
	Mean []float64

	// Axes has a unit vector in each column, whose largest entry is positive.
	Axes *mat.Dense

	// Variances are those along the axes, largest first, divided by the total weight.
	// Explained is each as a share of the data's total variance.
	Variances, Explained []float64
}

// FitPCA finds the given number of principal axes. Nil weights are ones. The axes depend on
// the columns' units, so standardise first where these differ. Missing values are an error.
func FitPCA(x mat.Matrix, weights []float64, components int) (*PCA, error) {
	scaler, err := FitScaler(x, weights)
	if err != nil {
		return nil, err
	}
	n, d := x.Dims()
	if components < 1 || components > min(n, d) {
		return nil, fmt.Errorf("dataset: %d rows of %d columns have from 1 to %d principal components, not %d", n, d, min(n, d), components)
	}
	p := &PCA{Mean: scaler.Mean}
	centred, err := p.centre(x)
	if err != nil {
		return nil, err
	}
	total := float64(n)
	if weights != nil {
		total = floats.Sum(weights)
	}
	for i := range n {
		floats.Scale(math.Sqrt(lists.Weight(weights, i)/total), centred.RawRowView(i))
	}
	axes, variances, ok := principalAxes(centred)
	if !ok {
		return nil, errors.New("dataset: the principal axes did not converge")
	}
	p.Axes, p.Variances = mat.NewDense(d, components, nil), variances[:components]
	p.Explained = make([]float64, components)
	if sum := floats.Sum(variances); sum > 0 {
		floats.ScaleTo(p.Explained, 1/sum, p.Variances)
	}
	for k := range components {
		axis := mat.Col(nil, k, axes)
		if -floats.Min(axis) > floats.Max(axis) {
			floats.Scale(-1, axis)
		}
		p.Axes.SetCol(k, axis)
	}
	return p, nil
}

// principalAxes returns the eigenvectors and eigenvalues of zᵀz, largest first. It factorises
// that product or z itself, whichever is smaller.
func principalAxes(z *mat.Dense) (axes *mat.Dense, variances []float64, ok bool) {
	n, d := z.Dims()
	var smaller mat.Matrix = z
	if n > d {
		covariance := mat.NewSymDense(d, nil)
		for first := 0; first < n; first += 256 { // in blocks that stay in cache
			covariance.SymRankK(covariance, 1, mat.DenseCopyOf(z.Slice(first, min(first+256, n), 0, d).T()))
		}
		smaller = covariance
	}
	var svd mat.SVD
	if !svd.Factorize(smaller, mat.SVDThinV) {
		return nil, nil, false
	}
	axes, variances = &mat.Dense{}, svd.Values(nil)
	svd.VTo(axes)
	if n <= d {
		floats.Mul(variances, variances)
	}
	return axes, variances, true
}

// Apply returns the coordinates of rows along the axes. Missing values are an error.
func (p *PCA) Apply(x mat.Matrix) (*mat.Dense, error) {
	centred, err := p.centre(x)
	if err != nil {
		return nil, err
	}
	var scores mat.Dense
	scores.Mul(centred, p.Axes)
	return &scores, nil
}

func (p *PCA) centre(x mat.Matrix) (*mat.Dense, error) {
	centred, err := mapColumns(x, len(p.Mean), func(j int, value float64) float64 { return value - p.Mean[j] })
	if err != nil {
		return nil, err
	}
	for i, value := range centred.RawMatrix().Data {
		if d := len(p.Mean); math.IsNaN(value) {
			return nil, fmt.Errorf("dataset: row %d, column %d is missing, and principal components need complete rows; impute it first", i/d+1, i%d+1)
		}
	}
	return centred, nil
}
