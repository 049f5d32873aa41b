package figure

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/mixture"
)

const (
	usualPairs = 5  // the most columns that Model draws in pairs
	maxPairs   = 12 // the most that Pairs takes

	maxPrincipal = 2500 // the most that PrincipalComponents takes, since it costs d³
)

// Model draws a mixture with its data in the way that suits the number of numeric columns: a
// Histogram of one, the Clusters in two, Pairs of up to five, and PrincipalComponents of more, or their
// Separation if the covariances are of low rank.
func Model(ctx context.Context, m *mixture.Mixture, data Data) (*Figure, error) {
	if err := data.check(m); err != nil {
		return nil, err
	}
	switch numeric := data.numericColumns(m); {
	case len(numeric) == 1:
		return Histogram(m, data, numeric[0])
	case len(numeric) > 1 && len(numeric) <= usualPairs:
		return Pairs(ctx, m, data)
	case data.lowRank() != nil:
		return Separation(ctx, m, data)
	}
	return PrincipalComponents(ctx, m, data)
}

// Clusters draws column j against column i: the rows, coloured by their responsibilities given all
// columns, and each component's 1, 2 and 3 sigma ellipses.
func Clusters(ctx context.Context, m *mixture.Mixture, data Data, i, j int) (*Figure, error) {
	return Pairs(ctx, m, data, i, j)
}

// Pairs draws Clusters for every pair of the given columns, in a triangle. No columns means
// all the numeric ones.
func Pairs(ctx context.Context, m *mixture.Mixture, data Data, columns ...int) (*Figure, error) {
	if err := data.check(m); err != nil {
		return nil, err
	}
	if len(columns) == 0 {
		columns = data.numericColumns(m)
	}
	if len(columns) < 2 || len(columns) > maxPairs {
		return nil, fmt.Errorf("pairs of %s: choose from 2 to %d", count(len(columns), "column"), maxPairs)
	}
	side := len(columns) - 1
	s, err := newScene(ctx, m, data, side*(side+1)/2)
	if err != nil {
		return nil, err
	}
	f := s.figure
	f.Columns, f.panels = side, make([]*panel, side*side)
	if side > 2 {
		f.PanelWidth, f.PanelHeight = 160, 150
	}
	for row, j := range columns[1:] {
		for column, i := range columns[:row+1] {
			p, err := s.pairPanel(ctx, i, j)
			if err != nil {
				return nil, err
			}
			if row < side-1 {
				p.x.Label = ""
			}
			if column > 0 {
				p.y.Label = ""
			}
			f.panels[row*side+column] = p
		}
	}
	return f, nil
}

func (s *scene) pairPanel(ctx context.Context, i, j int) (*panel, error) {
	ellipses, err := s.ellipsesOn(i, j)
	if err != nil {
		return nil, err
	}
	return s.clusterPanel(ctx, columnView(i, j), ellipses, s.name(i), s.name(j))
}

// clusterPanel returns a panel of points under ellipses, and adds both to the legend.
func (s *scene) clusterPanel(ctx context.Context, place view, ellipses *Ellipses, x, y string) (*panel, error) {
	points, extent, err := s.points(ctx, place)
	if err != nil {
		return nil, err
	}
	ellipses.Halo = len(s.visible) > s.budget/3 && !ellipses.Numbered
	if ellipses.Numbered || ellipses.grouped {
		ellipses.Sigmas = []float64{2} // more would hide the rows
	}
	if ellipses.grouped {
		s.figure.note("Each component has an ellipse, in the colour of its cluster.")
	} else if ellipses.Numbered {
		s.figure.note("Each of the %d clusters is numbered at its mean.", s.model.Len())
	}
	s.figure.legend.addClusters(s.model, s.Data, s.shares, func(k int) entry { return entry{glyph: Glyph(k, 2.6)} })
	for ring, sigma := range ellipses.Sigmas {
		s.figure.legend.add(entry{name: fmt.Sprintf("%gσ", sigma), line: ellipseStyle(ink, ring)})
	}
	return &panel{x: Axis{Label: x}, y: Axis{Label: y}, plotters: []plot.Plotter{extent, points, ellipses}}, nil
}

// PrincipalComponents draws Clusters on the first two principal components of the standardised
// columns. They are those of the mixture's own mean and covariance, so they need no data, and
// missing values do not disturb them.
func PrincipalComponents(ctx context.Context, m *mixture.Mixture, data Data) (*Figure, error) {
	if data.lowRank() != nil {
		return nil, errors.New("principal components are not drawn for low-rank covariances; draw their separation")
	}
	if m != nil && (m.Dim() < 2 || m.Dim() > maxPrincipal) {
		return nil, fmt.Errorf("principal components need at least 2 columns and at most %d, not %d", maxPrincipal, m.Dim())
	}
	s, err := newScene(ctx, m, data, 1)
	if err != nil {
		return nil, err
	}
	plane, err := principalPlane(m)
	if err != nil {
		return nil, err
	}
	ellipses := ellipsesOf(m, func(k int) ellipse {
		var covariance mat.Dense
		covariance.Product(plane.axes, m.ComponentCovariance(k), plane.axes.T())
		centre := plane.place(mat.NewDense(1, m.Dim(), m.ComponentMean(k)), 0)
		return newEllipse(k, []float64{centre.X, centre.Y}, &covariance)
	})
	label := func(i int) string {
		return fmt.Sprintf("principal component %d (%s of variance)", i+1, percent(plane.shares[i]))
	}
	s.figure.note("Principal components are those of the mixture, with its %d columns standardised.", m.Dim())
	if len(data.numericColumns(m)) < m.Dim() {
		s.figure.note("A category counts as the index of its level.")
	}
	p, err := s.clusterPanel(ctx, plane.place, ellipses, label(0), label(1))
	if err != nil {
		return nil, err
	}
	s.figure.panels = []*panel{p}
	return s.figure, nil
}

// A projection maps x to axes (x - centre).
type projection struct {
	centre []float64
	axes   *mat.Dense // 2 × d
	shares [2]float64 // of the variance, along each axis
}

func principalPlane(m *mixture.Mixture) (*projection, error) {
	d := m.Dim()
	var covariance mat.SymDense
	m.CovarianceMatrix(&covariance)
	deviations, correlation := make([]float64, d), linalg.Flatten(&covariance, false)
	for j := range deviations {
		deviations[j] = math.Sqrt(covariance.At(j, j))
	}
	for i := range correlation {
		correlation[i] /= deviations[i/d] * deviations[i%d]
	}
	values, vectors, ok := linalg.Eigen(correlation, d)
	if !ok {
		return nil, errors.New("the covariance of the mixture overflows")
	}
	p := &projection{centre: m.Mean(nil), axes: mat.NewDense(2, d, nil)}
	for i := range p.shares {
		axis := vectors[(d-1-i)*d:][:d]
		if floats.Max(axis) < -floats.Min(axis) { // point it along its largest loading
			floats.Scale(-1, axis)
		}
		floats.DivTo(p.axes.RawRowView(i), axis, deviations)
		p.shares[i] = max(values[d-1-i], 0) / float64(d)
	}
	return p, nil
}

func (p *projection) place(x mat.Matrix, row int) (xy plotter.XY) {
	first, second := p.axes.RawRowView(0), p.axes.RawRowView(1)
	for j, centre := range p.centre {
		v := x.At(row, j) - centre
		xy.X += first[j] * v
		xy.Y += second[j] * v
	}
	return xy
}
