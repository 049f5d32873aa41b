package figure

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/transform"
)

// Isolines is a plotter of the contours of a function, over the whole of a plot with linear axes.
type Isolines struct {
	F      func(x, y float64) float64
	Levels []float64
	Styles []draw.LineStyle // used in turn; nil means thin black lines

	// Peaks are points at which F is sure to be looked at, so that no narrow peak is missed.
	Peaks plotter.XYs
}

// Plot implements plot.Plotter.
func (l *Isolines) Plot(c draw.Canvas, plt *plot.Plot) {
	grid := newMesh(plt, l.Peaks)
	values := evaluate(grid, l.F)
	sides := make([]int, len(values))
	for i, level := range l.Levels {
		side := func(v float64) int { return lists.OneIf(v > level) }
		for n, v := range values {
			sides[n] = side(v)
		}
		style := borderStyle
		if len(l.Styles) > 0 {
			style = l.Styles[i%len(l.Styles)]
		}
		strokeAll(c, plt, style, grid.borders(sides, func(x, y float64) int { return side(l.F(x, y)) }))
	}
}

// Regions is a plotter of the decision regions of a classifier, over the whole of a plot with
// linear axes. Each is a pale tint of its label's Color.
type Regions struct {
	Label func(x, y float64) int

	// Centres are points that are sure to be labelled, so that no small region is missed.
	Centres plotter.XYs
}

var borderStyle = draw.LineStyle{Color: ink, Width: 0.9}

// Plot implements plot.Plotter.
func (r *Regions) Plot(c draw.Canvas, plt *plot.Plot) {
	grid := newMesh(plt, r.Centres)
	labels := evaluate(grid, r.Label)
	toX, toY := plt.Transforms(&c)
	fillCells(c, edgesAround(grid.xs, toX), edgesAround(grid.ys, toY), labels, func(k int) { c.SetColor(mix(Color(k), white, 0.87)) })
	strokeAll(c, plt, borderStyle, grid.borders(labels, r.Label))
}

// edgesAround returns the edges of cells that are centred on the nodes.
func edgesAround(nodes []float64, place func(float64) vg.Length) []vg.Length {
	edges := make([]vg.Length, len(nodes)+1)
	for i := range edges {
		edges[i] = (place(nodes[max(i-1, 0)]) + place(nodes[min(i, len(nodes)-1)])) / 2
	}
	return edges
}

// A surface is a figure of one panel, made from the marginal of a mixture on two columns.
type surface struct {
	*scene
	marginal *mixture.Composite
	offPiles func(values ...float64) []float64
	means    plotter.XYs
	points   *Points
	ellipses *Ellipses
}

func newSurface(ctx context.Context, m *mixture.Mixture, data Data, i, j int) (*surface, error) {
	if m != nil && m.Dim() < 2 {
		return nil, errors.New("the figure needs two columns, and the mixture has one")
	}
	scene, err := newScene(ctx, m, data, 1)
	if err != nil {
		return nil, err
	}
	s := &surface{scene: scene}
	if s.marginal, err = data.marginal(m, i, j); err != nil {
		return nil, err
	}
	s.offPiles = offPiles(s.marginal)
	if s.ellipses, err = scene.ellipsesOn(i, j); err != nil {
		return nil, err
	}
	for _, e := range s.ellipses.ellipses {
		x, y := e.at(0, 0)
		s.means = append(s.means, plotter.XY{X: x, Y: y})
	}
	if s.marginal.Parts().Encoding.Shares() != nil {
		return nil, errors.New("two shares with a fixed sum have no density in the plane")
	}
	var extent box
	if s.points, extent, err = s.scene.points(ctx, columnView(i, j)); err != nil {
		return nil, err
	}
	s.figure.panels = []*panel{{x: Axis{Label: data.name(i)}, y: Axis{Label: data.name(j)}, plotters: []plot.Plotter{extent}}}
	return s, nil
}

// offPiles returns the function that makes a row of a point of a grid. A grid is apt to hit a pile,
// whose probability would stand among densities, so the point is moved just off it and its cell.
func offPiles(marginal *mixture.Composite) func(values ...float64) []float64 {
	columns := marginal.Parts().Encoding.Columns()
	return func(values ...float64) []float64 {
		for j, v := range values {
			towards := math.Inf(1)
			if m := columns[j%len(columns)].Transform; m.Kind == transform.Stretch && v >= m.Low && v <= m.High {
				v, towards = m.Shift, math.Copysign(towards, m.Shift-(m.Low+m.High)/2)
			}
			values[j] = math.Nextafter(v, towards)
		}
		return values
	}
}

// frame returns the room that the components take out to a Mahalanobis distance.
func (s *surface) frame(sigma float64) (b box) {
	b.xmin, b.xmax, b.ymin, b.ymax = (&Ellipses{Sigmas: []float64{sigma}, ellipses: s.ellipses.ellipses}).DataRange()
	return b
}

// Contours draws the density of columns i and j, over the rows. Each contour bounds the smallest
// region that holds a stated share of the probability.
func Contours(ctx context.Context, m *mixture.Mixture, data Data, i, j int) (*Figure, error) {
	s, err := newSurface(ctx, m, data, i, j)
	if err != nil {
		return nil, err
	}
	// The level for a share p is the 1-p quantile of the density at draws from the density.
	draws, _ := s.marginal.Sample(40_000, rand.NewPCG(1, 1))
	scored, err := s.marginal.Predict(ctx, draws)
	if err != nil {
		return nil, err
	}
	if columns := s.marginal.Parts().Encoding.Columns(); len(columns[0].Piles)+len(columns[1].Piles) > 0 {
		s.figure.note("The mass is that outside the piles.")
		row := -1
		scored.LogDensity = slices.DeleteFunc(scored.LogDensity, func(float64) bool {
			row++
			return slices.Contains(columns[0].Piles, draws.At(row, 0)) || slices.Contains(columns[1].Piles, draws.At(row, 1))
		})
	}
	if len(scored.LogDensity) == 0 {
		return nil, errors.New("all of the mass is in piles, so there are no contours")
	}
	slices.Sort(scored.LogDensity)
	lines := &Isolines{F: func(x, y float64) float64 { return s.marginal.LogProb(s.offPiles(x, y)) }, Peaks: s.means}
	noise, noisy := m.Noise()
	for rank, share := range []float64{0.25, 0.5, 0.75, 0.9, 0.99} {
		if noisy && share > 1-noise.Weight {
			s.figure.note("Contours stop where the flat density of the noise takes over.")
			break
		}
		style := draw.LineStyle{Color: sequential(1 - 0.15*float64(rank)), Width: 1.5 - 0.17*vg.Length(rank)}
		lines.Levels = append(lines.Levels, stat.Quantile(1-share, stat.Empirical, scored.LogDensity, nil))
		lines.Styles = append(lines.Styles, style)
		s.figure.legend.add(entry{name: percent(share) + " of the mass", line: style})
	}
	for n := range s.points.Styles {
		style := &s.points.Styles[n]
		style.Color = translucent(grey(0x70), 0.45)
		if style.Shape != (draw.RingGlyph{}) {
			style.Shape = draw.CircleGlyph{}
		}
	}
	s.figure.Add(s.frame(3.1), s.points, lines)
	return s.figure, nil
}

// Boundaries draws the regions of columns i and j in which each cluster is the most probable,
// under the rows. For k-means, pass a mixture with equal weights and structure EII.
func Boundaries(ctx context.Context, m *mixture.Mixture, data Data, i, j int) (*Figure, error) {
	s, err := newSurface(ctx, m, data, i, j)
	if err != nil {
		return nil, err
	}
	if m.Dim() > 2 {
		s.figure.note("Regions follow from these two columns alone, and the colours of rows from all %d.", m.Dim())
	}
	regions := &Regions{Centres: s.means, Label: func(x, y float64) int {
		cluster, _, _ := s.marginal.Label(s.offPiles(x, y))
		return cluster
	}}
	if len(s.visible) == 0 {
		s.figure.Add(s.frame(3))
	}
	s.ellipses.Sigmas, s.ellipses.Numbered = nil, true
	s.figure.Add(s.frame(0), regions, s.points, s.ellipses)
	s.figure.note("Each component has the number of its cluster at its centre.")
	if data.Clusters != nil {
		s.figure.legend.addClusters(m, data, s.shares, func(k int) entry { return entry{glyph: Glyph(k, 2.6)} })
	}
	if _, noisy := m.Noise(); noisy {
		s.figure.note("Grey is noise.")
	}
	return s.figure, nil
}
