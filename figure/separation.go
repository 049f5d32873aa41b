package figure

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"

	"github.com/gmm/gmm/internal/linalg"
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
	plane := separatingPlane(weights, components[:l.Len()], parts.Clusters)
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

// separatingPlane returns the principal plane of the clusters' means, in the units that whiten
// the pooled covariance. In units of the noise that is I + Σ λ v vᵀ, for its strongest factors v.
func separatingPlane(weights []float64, components []mixture.FactorAnalyser, clusterOf []int) *projection {
	const mostFactors, rounds = 64, 4
	d := len(components[0].Mean)
	p, units := &projection{centre: make([]float64, d)}, make([]float64, d)
	factors, clusters := linalg.Rect{Columns: d}, make([]rows.Moments, len(components))
	for k, c := range components {
		floats.AddScaled(p.centre, weights[k], c.Mean)
		floats.AddScaled(units, weights[k], c.Noise)
		own := loadingsOf(c).T()
		floats.Scale(math.Sqrt(weights[k]), own.Data)
		factors.Data, factors.Rows = append(factors.Data, own.Data...), factors.Rows+own.Rows
		clusters[clusterOf[k]] = clusters[clusterOf[k]].Merge(rows.MomentsOf(c.Mean, weights[k], true))
	}
	for j, variance := range units {
		units[j] = 1 / math.Sqrt(variance)
	}
	shrinks, strongest := linalg.Principal(factors.Scaled(units), mostFactors, rounds, linalg.Rect{})
	for l, strength := range shrinks {
		shrinks[l] = 1 - 1/math.Sqrt(1+strength)
	}
	whiten := func(x linalg.Rect) linalg.Rect {
		x.AddProduct(-1, x.Times(strongest.T()).Scaled(shrinks), strongest)
		return x
	}

	means := linalg.NewRect(len(clusters), d)
	for k, c := range clusters {
		if c.Count > 0 {
			floats.Scale(math.Sqrt(c.Count), floats.SubTo(means.Row(k), c.Mean, p.centre))
		}
	}
	_, discriminants := linalg.Principal(whiten(means.Scaled(units)), mostFactors, rounds, linalg.Rect{})
	discriminants.Data = discriminants.Data[:d*min(discriminants.Rows, slices.Max(clusterOf))] // the rest is rounding error

	// Take the first two that are independent, with columns as the last resort.
	first, second := make([]float64, d), make([]float64, d)
	first[0], second[1] = 1, 1
	axes := linalg.Rect{Columns: d}
	for axis := range slices.Chunk(slices.Concat(discriminants.Data, strongest.Data, first, second), d) {
		if axes.Rows == 1 {
			floats.AddScaled(axis, -floats.Dot(axis, axes.Data), axes.Data)
		}
		if length := floats.Norm(axis, 2); length > 1e-3 && axes.Rows < 2 {
			floats.Scale(1/length, axis)
			axes.Data, axes.Rows = append(axes.Data, axis...), axes.Rows+1
		}
	}
	p.axes = mat.NewDense(2, d, whiten(axes).Scaled(units).Data)
	return p
}
