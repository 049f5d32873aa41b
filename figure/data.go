package figure

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
)

// Data are the rows to draw with a mixture. The zero Data draws the mixture alone.
type Data struct {
	X     mat.Matrix // with all the mixture's columns; NaN is missing
	Names []string   // of the columns; nil numbers them

	// Weights are those of the rows; nil means ones. They count in a histogram. Markers do not
	// show them, but rows of weight 0 have none.
	Weights []float64
}

func (d Data) rows() int {
	if dense, ok := d.X.(*mat.Dense); d.X == nil || ok && dense == nil {
		return 0
	}
	n, _ := d.X.Dims()
	return n
}

func (d Data) name(j int) string {
	if d.Names == nil {
		return fmt.Sprint("column ", j)
	}
	return d.Names[j]
}

func (d Data) weight(i int) float64 {
	if d.Weights == nil {
		return 1
	}
	return d.Weights[i]
}

// check reports whether the data suit the mixture.
func (d Data) check(m *mixture.Mixture) error {
	if m == nil {
		return errors.New("the mixture is nil")
	}
	if d.Names != nil && len(d.Names) != m.Dim() {
		return fmt.Errorf("%d column names for a mixture of %d columns", len(d.Names), m.Dim())
	}
	if d.rows() > 0 {
		if _, columns := d.X.Dims(); columns != m.Dim() {
			return fmt.Errorf("the data have %d columns, but the mixture has %d", columns, m.Dim())
		}
	}
	if d.Weights != nil && len(d.Weights) != d.rows() {
		return fmt.Errorf("%d weights for %d rows", len(d.Weights), d.rows())
	}
	if i := slices.IndexFunc(d.Weights, func(w float64) bool { return w < 0 || !finite(w) }); i >= 0 {
		return fmt.Errorf("row %d has weight %g", i, d.Weights[i])
	}
	return nil
}

// A scene is a mixture and its rows, made ready to be drawn from any side.
type scene struct {
	Data
	model    *mixture.Mixture
	figure   *Figure
	visible  []int      // the rows of positive weight
	clusters []int      // of all rows
	filled   mat.Matrix // X with its missing values imputed
	panels   int
	budget   int // about how many markers a panel may have
}

func newScene(ctx context.Context, m *mixture.Mixture, data Data, panels int) (*scene, error) {
	if err := data.check(m); err != nil {
		return nil, err
	}
	s := &scene{Data: data, model: m, figure: new(Figure), filled: data.X, panels: panels, budget: max(min(3000, 8000/panels), 300)}
	if m.Len() > mostListed && panels == 1 {
		s.figure.PanelWidth, s.figure.PanelHeight = 460, 400
	}
	if data.rows() == 0 {
		return s, nil
	}
	prediction, err := m.Predict(ctx, data.X)
	if err != nil {
		return nil, err
	}
	s.clusters = prediction.Cluster
	s.visible = make([]int, 0, data.rows())
	incomplete, row := 0, make([]float64, m.Dim())
	for i := range s.clusters {
		if data.weight(i) > 0 {
			s.visible = append(s.visible, i)
			if slices.ContainsFunc(mat.Row(row, i, data.X), math.IsNaN) {
				incomplete++
			}
		}
	}
	if data.Weights != nil {
		s.figure.note("Markers do not show the weights of rows.")
	}
	if hidden := data.rows() - len(s.visible); hidden > 0 {
		s.figure.note("Not drawn: %s of weight 0.", count(hidden, "row"))
	}
	if incomplete > 0 {
		s.figure.note("Values are missing in %s. Where one is needed, a ring stands at its mean given the rest of the row.", count(incomplete, "row"))
		s.filled, err = m.Impute(ctx, data.X)
	}
	return s, err
}

// A view places a row in the plane.
type view func(x mat.Matrix, row int) plotter.XY

func columnView(i, j int) view {
	return func(x mat.Matrix, row int) plotter.XY { return plotter.XY{X: x.At(row, i), Y: x.At(row, j)} }
}

// points returns markers for the rows, or for a choice of them, and the range of them all.
func (s *scene) points(ctx context.Context, place view) (*Points, box, error) {
	xys, extent := make(plotter.XYs, len(s.visible)), emptyBox()
	if len(xys) == 0 {
		return new(Points), extent, nil
	}
	for i, row := range s.visible {
		xys[i] = place(s.filled, row)
		extent.include(xys[i].X, xys[i].Y)
	}
	chosen := s.thin(xys, extent)
	x, kept := mat.NewDense(len(chosen), s.model.Dim(), nil), make(plotter.XYs, len(chosen))
	for i, index := range chosen {
		kept[i] = xys[index]
		mat.Row(x.RawRowView(i), s.visible[index], s.X)
	}
	var resp mat.Dense
	if err := s.model.Responsibilities(ctx, &resp, x); err != nil {
		return nil, extent, err
	}
	_, noise := s.model.Noise()
	points, err := NewPoints(kept, &resp, noise)
	if err != nil {
		return nil, extent, err
	}
	if s.panels > 1 {
		for i := range points.Styles {
			points.Styles[i].Radius *= 0.8
		}
	}
	points.ring(func(i int) bool { return math.IsNaN(place(x, i).X + place(x, i).Y) })
	return points, extent, nil
}

// ring turns the chosen points into dark rings, drawn over the others.
func (p *Points) ring(chosen func(i int) bool) {
	var plain, rings Points
	for i, xy := range p.XYs {
		style := p.Styles[i]
		if chosen(i) {
			hue := color.NRGBAModel.Convert(style.Color).(color.NRGBA)
			rings.add(xy.X, xy.Y, draw.GlyphStyle{Color: mix(hue, ink, 0.5), Radius: 1.4 * style.Radius, Shape: draw.RingGlyph{}})
		} else {
			plain.add(xy.X, xy.Y, style)
		}
	}
	p.XYs, p.Styles = append(plain.XYs, rings.XYs...), append(plain.Styles, rings.Styles...)
}

// thin returns the indices of the points to draw. Of too many it keeps an even sample, which
// shows where they are dense, then some of every cluster, and one from every occupied cell of a
// grid, so that neither a rare group nor an outlier is lost.
func (s *scene) thin(xys plotter.XYs, extent box) []int {
	share := 1.0
	if len(xys) > s.budget*3/2 {
		share = 0.7 * float64(s.budget) / float64(len(xys))
		s.figure.note("Of %s, a sample is drawn, with more from small clusters and wherever rows are sparse.", count(len(xys), "row"))
	}
	side := int(0.75 * math.Sqrt(float64(s.budget)))
	cell := func(v, low, high float64) int {
		if t := (v - low) / (high - low); t > 0 {
			return min(int(t*float64(side)), side-1)
		}
		return 0
	}
	sizes := make([]float64, s.model.Len()+1) // noise first
	for _, row := range s.visible {
		sizes[s.clusters[row]+1]++
	}
	quota := min(60, float64(s.budget)/float64(len(sizes)))
	occupied, seen := make([]bool, side*side), make([]bool, len(sizes))
	var chosen []int
	for i, xy := range xys {
		k := s.clusters[s.visible[i]] + 1
		where := side*cell(xy.X, extent.xmin, extent.xmax) + cell(xy.Y, extent.ymin, extent.ymax)
		if !occupied[where] || !seen[k] || special.Uniform(0, i) < max(share, quota/sizes[k]) {
			chosen = append(chosen, i)
			occupied[where], seen[k] = true, true
		}
	}
	return chosen
}
