package figure

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// lowRank returns the numeric part of the density, if that is of low rank.
func (d Data) lowRank() *mixture.LowRank {
	if d.Density == nil {
		return nil
	}
	l, _ := d.Density.Parts().Numeric.(*mixture.LowRank)
	return l
}

// Separation draws Clusters in the plane that best separates those of a low-rank density: that of
// Fisher's first two discriminants. Fewer than three clusters leave an axis to the strongest factor.
func Separation(ctx context.Context, m *mixture.Mixture, data Data) (*Figure, error) {
	l := data.lowRank()
	if l == nil || l.Dim() < 2 {
		return nil, errors.New("the separating plane is drawn for low-rank covariances in two or more columns; use principal components")
	}
	s, err := newScene(ctx, m, data, 1)
	if err != nil {
		return nil, err
	}
	parts := data.Density.Parts()
	weights, components := l.Parameters()
	plane := separatingPlane(l, parts.Clusters)
	axes, clusters := linalg.Rect{Data: plane.axes.RawMatrix().Data, Rows: 2, Columns: l.Dim()}, make([]rows.Moments, m.Len())
	for k, c := range components[:l.Len()] {
		centre := plane.place(mat.NewDense(1, l.Dim(), c.Mean), 0)
		loadings, covariance := axes.Times(loadingsOf(c)), axes.Scaled(c.Noise).Times(axes.T())
		covariance.AddProduct(1, loadings, loadings.T())
		own := rows.Moments{Count: 1, Mean: []float64{centre.X, centre.Y}, Scatter: covariance.Data}
		clusters[parts.Clusters[k]] = clusters[parts.Clusters[k]].Merge(own.Scale(weights[k]))
	}
	ellipses := ellipsesOf(m, func(k int) ellipse {
		return newEllipse(k, clusters[k].Mean, mat.NewDense(2, 2, clusters[k].Scale(1/clusters[k].Count).Scatter))
	})

	row, encoded := make([]float64, m.Dim()), mat.NewDense(1, parts.Encoding.Numeric()+len(parts.Encoding.Codes()), nil)
	place := func(x mat.Matrix, i int) plotter.XY {
		parts.Encoding.Encode(encoded.RawRowView(0), mat.Row(row, i, x))
		return plane.place(encoded, 0)
	}
	s.figure.note("The plane was chosen from %d columns to part the clusters, so the rows of the fit look better parted than new ones.", m.Dim())
	labels := []string{"discriminant 1", "discriminant 2", "strongest factor", "second factor"}
	if m.Len() < 3 {
		labels = append(labels[:m.Len()-1], labels[2:]...)
	}
	p, err := s.clusterPanel(ctx, place, ellipses, labels[0], labels[1])
	if err != nil {
		return nil, err
	}
	s.figure.panels = []*panel{p}
	return s.figure, nil
}

func loadingsOf(c mixture.FactorAnalyser) linalg.Rect {
	return linalg.Rect{Data: c.Loadings, Rows: len(c.Mean), Columns: len(c.Loadings) / len(c.Mean)}
}

// separatingPlane returns the plane of the first two discriminants, or else of the strongest factors.
func separatingPlane(l *mixture.LowRank, clusterOf []int) *projection {
	pool, d := lowrank.NewPool(l), l.Dim()

	// Take the first two that are independent, with columns as the last resort.
	first, second := make([]float64, d), make([]float64, d)
	first[0], second[1] = 1, 1
	axes := linalg.Rect{Columns: d}
	for axis := range slices.Chunk(slices.Concat(pool.Discriminants(clusterOf).Data, pool.Factors.Data, first, second), d) {
		if axes.Rows == 1 {
			floats.AddScaled(axis, -floats.Dot(axis, axes.Data), axes.Data)
		}
		if length := floats.Norm(axis, 2); length > 1e-3 && axes.Rows < 2 {
			floats.Scale(1/length, axis)
			axes.Data, axes.Rows = append(axes.Data, axis...), axes.Rows+1
		}
	}
	return &projection{centre: pool.Centre, axes: mat.NewDense(2, d, pool.InDataUnits(axes).Data)}
}
