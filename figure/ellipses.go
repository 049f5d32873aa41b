package figure

import (
	"errors"
	"image/color"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/transform"
)

// Ellipses is a plotter of the components of a mixture in a plane.
type Ellipses struct {
	// Sigmas are the Mahalanobis distances to draw at. In two dimensions 1, 2 and 3 enclose 39%,
	// 86% and 99% of a component.
	Sigmas []float64

	// Numbered writes each component's index at its centre.
	Numbered bool

	// Halo sets each line on a white one, to be seen over dense points.
	Halo bool

	ellipses []ellipse
	grouped  bool // whether a cluster has several
}

// An ellipse is a Gaussian in the plane, with the Cholesky factor of its covariance.
type ellipse struct {
	component     int
	x, y          float64
	l11, l21, l22 float64

	across, up transform.Map // from the units of the axes to those of the Gaussian
}

// at returns the point L (u, v) from the centre, in the units of the axes.
func (e ellipse) at(u, v float64) (x, y float64) {
	return e.across.Inverse(e.x + e.l11*u), e.up.Inverse(e.y + e.l21*u + e.l22*v)
}

// corner returns a corner of the box around the ellipse at a distance: the lower left, if it is negative.
func (e ellipse) corner(sigma float64) (x, y float64) {
	return e.across.Inverse(e.x + sigma*e.l11), e.up.Inverse(e.y + sigma*math.Hypot(e.l21, e.l22))
}

func newEllipse(component int, mean []float64, covariance mat.Matrix) ellipse {
	e := ellipse{component: component, x: mean[0], y: mean[1], l11: math.Sqrt(covariance.At(0, 0))}
	e.l21 = covariance.At(1, 0) / e.l11
	e.l22 = math.Sqrt(max(covariance.At(1, 1)-e.l21*e.l21, 0))
	return e
}

// NewEllipses returns the 1, 2 and 3 sigma ellipses of the components of m, on columns i and j.
// Components without weight have none.
func NewEllipses(m *mixture.Mixture, i, j int) (*Ellipses, error) {
	plane, err := m.Marginal(i, j)
	if err != nil {
		return nil, err
	}
	return ellipsesOf(m, func(k int) ellipse { return newEllipse(k, plane.ComponentMean(k), plane.ComponentCovariance(k)) }), nil
}

// ellipsesOn returns an ellipse for each component of a scene's density, bent by the transforms of
// columns i and j. Shares have no such form, and get those of the clusters' moments.
func (s *scene) ellipsesOn(i, j int) (*Ellipses, error) {
	plane, err := s.marginal(s.model, i, j)
	if errors.Is(err, mixture.ErrShares) || err == nil && plane.Parts().Encoding.Shares() != nil {
		return NewEllipses(s.model, i, j)
	} else if err != nil {
		return nil, err
	}
	parts := plane.Parts()
	moments, err := mixture.Moments(parts.Numeric)
	if err != nil {
		return nil, err
	}
	columns := parts.Encoding.Columns()
	e := ellipsesOf(moments, func(k int) ellipse {
		el := newEllipse(parts.Clusters[k], moments.ComponentMean(k), moments.ComponentCovariance(k))
		el.across, el.up = columns[0].Transform, columns[1].Transform
		return el
	})
	e.Numbered, e.grouped = plane.Len() > mostListed, plane.IsGrouped()
	return e, nil
}

func ellipsesOf(m *mixture.Mixture, of func(k int) ellipse) *Ellipses {
	e := &Ellipses{Sigmas: []float64{1, 2, 3}, Numbered: m.Len() > mostListed}
	for k, w := range m.Weights() {
		if w > 0 {
			e.ellipses = append(e.ellipses, of(k))
		}
	}
	return e
}

// ellipseStyle returns the style of the ring-th ellipse from the centre.
func ellipseStyle(c color.Color, ring int) draw.LineStyle {
	return draw.LineStyle{Color: c, Width: max(1.1-0.25*vg.Length(ring), 0.5), Dashes: dashes[ring%len(dashes)]}
}

// Plot implements plot.Plotter.
func (e *Ellipses) Plot(c draw.Canvas, plt *plot.Plot) {
	at := placer(c, plt)
	for _, el := range e.ellipses {
		for ring, sigma := range e.Sigmas {
			style, outline := ellipseStyle(mix(Color(el.component), ink, 0.45), ring), el.outline(sigma, at)
			if e.Halo {
				stroke(c, draw.LineStyle{Color: translucent(white, 0.75), Width: style.Width + 1}, outline)
			}
			stroke(c, style, outline)
		}
	}
	for _, el := range e.ellipses {
		if centre := at(el.at(0, 0)); e.Numbered && c.Contains(centre) {
			style := plt.X.Tick.Label
			style.Font.Size, style.Rotation, style.XAlign, style.YAlign = 7, 0, draw.XCenter, draw.YBottom
			c.DrawGlyph(draw.GlyphStyle{Color: translucent(white, 0.92), Radius: 5, Shape: draw.CircleGlyph{}}, centre)
			c.FillText(style, centre.Sub(vg.Point{Y: 3.1}), strconv.Itoa(el.component))
		}
	}
}

// outline returns a polygon that is within a twentieth of a point of the ellipse.
func (e ellipse) outline(sigma float64, at func(x, y float64) vg.Point) []vg.Point {
	reach := at(e.corner(sigma)).Sub(at(e.at(0, 0)))
	sides := int(min(max(10*math.Sqrt(math.Hypot(float64(reach.X), float64(reach.Y))), 12), 200))
	points := make([]vg.Point, sides+1)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(sides))
		points[i] = at(e.at(sigma*cos, sigma*sin))
	}
	return points
}

// DataRange implements plot.DataRanger.
func (e *Ellipses) DataRange() (xmin, xmax, ymin, ymax float64) {
	b := emptyBox()
	for _, el := range e.ellipses {
		for _, sigma := range e.Sigmas {
			b.include(el.corner(-sigma))
			b.include(el.corner(sigma))
		}
	}
	return b.DataRange()
}
