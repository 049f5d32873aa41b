package figure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/internal/lists"
)

// An Estimate is a named value with its interval. Any of the three may be NaN.
type Estimate struct {
	Name             string
	Value, Low, High float64
	Style            int // as in a Series
}

// Estimates draws each estimate on a line of its own, the first at the top.
func Estimates(x Axis, estimates []Estimate) (*Figure, error) {
	if err := x.check(); err != nil {
		return nil, err
	}
	if len(estimates) == 0 {
		return nil, errors.New("there is no estimate to draw")
	}
	marks := &strokes{box: emptyBox()}
	y := Axis{inverted: true, listed: true}
	for i, e := range estimates {
		y.Categories = append(y.Categories, e.Name)
		style := Glyph(cmp.Or(e.Style, i+1)-1, 2.8)
		if x.shows(e.Low) && x.shows(e.High) {
			marks.add(draw.LineStyle{Color: style.Color, Width: 1.2}, e.Low, float64(i), e.High, float64(i))
		}
		if x.shows(e.Value) {
			marks.mark(style, e.Value, float64(i))
		}
	}
	return linesFigure(&panel{x: x, y: y, plotters: []plot.Plotter{marks}}), nil
}

// CriticalDifference draws Demšar's (2006) diagram of mean ranks, where 1 is the best. A thick bar
// joins each largest group of methods whose ranks differ by less than the critical difference.
func CriticalDifference(names []string, ranks []float64, critical float64) (*Figure, error) {
	if len(names) < 2 || len(ranks) != len(names) || !(critical > 0) || slices.ContainsFunc(ranks, func(r float64) bool { return !finite(r) }) {
		return nil, fmt.Errorf("%d names, %d ranks and a critical difference of %g: want two or more names, a finite rank for each, and a positive difference",
			len(names), len(ranks), critical)
	}
	order := lists.Ascending(ranks)
	names, ranks = lists.Pick(names, order), lists.Pick(ranks, order)

	// From the top: a line for each method, one for each group, and the ruler.
	marks := &strokes{box: emptyBox()}
	thin, thick := draw.LineStyle{Color: ink, Width: 0.6}, draw.LineStyle{Color: ink, Width: 3}
	y := Axis{Categories: names, inverted: true, listed: true}
	feet := make([]float64, len(ranks))
	for _, g := range alikeGroups(ranks, critical) {
		line := float64(len(y.Categories))
		y.Categories = append(y.Categories, " ")
		const overhang = 0.02 // in ranks, so that a group of ties shows
		marks.add(thick, ranks[g[0]]-overhang, line, ranks[g[1]]+overhang, line)
		lists.Fill(feet[g[0]:g[1]+1], line)
	}
	for i, rank := range ranks {
		marks.add(thin, rank, float64(i), rank, max(float64(i), feet[i]))
		marks.mark(Glyph(0, 2.8), rank, float64(i))
	}
	line := float64(len(y.Categories))
	y.Categories = append(y.Categories, "critical difference")
	marks.add(draw.LineStyle{Color: Color(1), Width: 1.5}, 1, line, 1+critical, line)
	x := Axis{Label: "mean rank", Min: 1, Max: max(float64(len(ranks)), 1+critical), whole: true}
	return linesFigure(&panel{x: x, y: y, plotters: []plot.Plotter{marks}}), nil
}

// alikeGroups returns the first and last index of each largest run of ascending ranks that spans
// less than the critical difference.
func alikeGroups(ranks []float64, critical float64) (groups [][2]int) {
	reached := 0
	for first, rank := range ranks {
		end, _ := slices.BinarySearch(ranks, rank+critical)
		if end > max(reached, first+1) {
			groups, reached = append(groups, [2]int{first, end - 1}), end
		}
	}
	return groups
}

// linesFigure returns a figure whose height gives each category of the vertical axis a line of text.
func linesFigure(p *panel) *Figure {
	const axisRoom, lineHeight = 42, 13
	height := axisRoom + lineHeight*vg.Length(len(p.y.Categories))
	return &Figure{PanelHeight: min(max(height, 1.25*vg.Inch), 20*vg.Inch), panels: []*panel{p}}
}

// strokes are straight lines and markers, drawn in the order in which they were added.
type strokes struct {
	box
	steps []func(c draw.Canvas, x, y func(float64) vg.Length)
}

func (s *strokes) add(style draw.LineStyle, x0, y0, x1, y1 float64) {
	s.include(x0, y0)
	s.include(x1, y1)
	s.steps = append(s.steps, func(c draw.Canvas, x, y func(float64) vg.Length) {
		c.StrokeLines(style, c.ClipLinesX([]vg.Point{{X: x(x0), Y: y(y0)}, {X: x(x1), Y: y(y1)}})...)
	})
}

func (s *strokes) mark(style draw.GlyphStyle, x0, y0 float64) {
	s.include(x0, y0)
	s.steps = append(s.steps, func(c draw.Canvas, x, y func(float64) vg.Length) {
		c.DrawGlyph(style, vg.Point{X: x(x0), Y: y(y0)})
	})
}

func (s *strokes) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for _, step := range s.steps {
		step(c, x, y)
	}
}
