package grouping

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// Group returns the tree of the components of a density, given rows that it was fitted to.
// NaN marks a missing value. Nil weights are all 1. Weights never make the rows count as
// more evidence than there are rows, so a weighted sample can stand for a large table.
func Group(ctx context.Context, density mixture.Density, x mat.Matrix, weights []float64) (*Tree, error) {
	if density == nil || isNil(x) {
		return nil, errors.New("grouping needs a density and its rows")
	}
	n, _ := x.Dims()
	chosen, weights, err := chooseRows(n, density.Len(), weights)
	if err != nil {
		return nil, err
	}
	picked, resp := linalg.PickRows(x, chosen), new(mat.Dense)
	if err := checkValues(picked, chosen); err != nil {
		return nil, err
	}
	if err := density.Responsibilities(ctx, resp, picked); err != nil {
		return nil, err
	}
	return build(ctx, resp.Slice(0, len(chosen), 0, density.Len()).(*mat.Dense), picked, weights, 0)
}

// FromResponsibilities is Group for any model. resp has the probability of each component
// for each row, and x the coordinates in which to look at the rows. If x is nil, the tree
// follows the overlap of the components, and its default cut joins none. Threads limits the
// cores in use; zero means all.
func FromResponsibilities(ctx context.Context, resp, x mat.Matrix, weights []float64, threads int) (*Tree, error) {
	if isNil(resp) {
		return nil, errors.New("the responsibilities are nil")
	}
	n, k := resp.Dims()
	chosen, weights, err := chooseRows(n, k, weights)
	if err != nil {
		return nil, err
	}
	shares := linalg.PickRows(resp, chosen)
	for i, row := range chosen {
		for _, r := range shares.RawRowView(i) {
			if !(r >= 0 && r <= 1+faint) {
				return nil, rows.Errorf("%v has a responsibility of %g: want a number from 0 to 1", rows.Row(row), r)
			}
		}
	}
	if isNil(x) {
		return build(ctx, shares, nil, weights, threads)
	}
	if m, _ := x.Dims(); m != n {
		return nil, fmt.Errorf("%d rows of responsibilities for %d rows of data", n, m)
	}
	picked := linalg.PickRows(x, chosen)
	if err := checkValues(picked, chosen); err != nil {
		return nil, err
	}
	return build(ctx, shares, picked, weights, threads)
}

// build makes the tree from checked rows. It overwrites x.
func build(ctx context.Context, resp, x *mat.Dense, weights []float64, threads int) (*Tree, error) {
	if _, k := resp.Dims(); k == 1 {
		return newTree(nil), ctx.Err()
	}
	s := newScene(resp, x, weights, threads)
	if err := s.measureDistances(ctx); err != nil {
		return nil, err
	}
	if err := s.countNeighbours(ctx); err != nil {
		return nil, err
	}
	seams, err := s.measureSeams(ctx)
	if err != nil {
		return nil, err
	}
	return newTree(s.agglomerate(s.shapes(seams))), nil
}

func isNil(x mat.Matrix) bool {
	dense, ok := x.(*mat.Dense)
	return x == nil || ok && dense == nil
}

// chooseRows returns the rows to look at, all of positive weight, and their weights. Those
// are scaled down until Σw² ≤ Σw, so that a count varies by no more than Poisson's law says.
func chooseRows(n, components int, weights []float64) (chosen []int, scaled []float64, err error) {
	if weights != nil && len(weights) != n {
		return nil, nil, fmt.Errorf("%d weights for %d rows", len(weights), n)
	}
	var positive []int
	for i, w := range weights {
		if linalg.IsPositive(w) {
			positive = append(positive, i)
		} else if w != 0 {
			return nil, nil, rows.Errorf("%v has a weight of %g: want a finite number that is not negative", rows.Row(i), w)
		}
	}
	if weights != nil {
		n = len(positive)
	}
	if n == 0 {
		return nil, nil, errors.New("there are no rows of positive weight to group the components by")
	}
	chosen = sample.Stratified(n, max(leastSample, rowsPerComponent*components), 0)
	if weights == nil {
		return chosen, slices.Repeat([]float64{1}, len(chosen)), nil
	}
	chosen = lists.Pick(positive, chosen)
	scaled = lists.Pick(weights, chosen)
	largest := floats.Max(scaled)
	for i := range scaled {
		scaled[i] /= largest
	}
	floats.Scale(floats.Sum(scaled)/floats.Dot(scaled, scaled), scaled)
	return chosen, scaled, nil
}

// checkValues refuses what a fit would. Row i of x is row chosen[i] of the data.
func checkValues(x *mat.Dense, chosen []int) error {
	for i, row := range chosen {
		for j, v := range x.RawRowView(i) {
			if math.Abs(v) > rows.MaxMagnitude {
				return rows.Errorf("%v, %v is %g: want a number within ±%g", rows.Row(row), rows.Column(j), v, rows.MaxMagnitude)
			}
		}
	}
	return nil
}
