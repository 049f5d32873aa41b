package figure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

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
	p, marks := &panel{x: x}, new(Points)
	for i, e := range estimates {
		p.y.Categories = append(p.y.Categories, e.Name)
		style := Glyph(cmp.Or(e.Style, i+1)-1, 2.8)
		if x.shows(e.Low) && x.shows(e.High) {
			p.segment(draw.LineStyle{Color: style.Color, Width: 1.2}, e.Low, float64(i), e.High, float64(i))
		}
		if x.shows(e.Value) {
			marks.add(e.Value, float64(i), style)
		}
	}
	return linesFigure(p, marks), nil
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
	p, marks := &panel{y: Axis{Categories: names}}, new(Points)
	thin, thick := draw.LineStyle{Color: ink, Width: 0.6}, draw.LineStyle{Color: ink, Width: 3}
	feet := make([]float64, len(ranks))
	for _, g := range alikeGroups(ranks, critical) {
		line := float64(len(p.y.Categories))
		p.y.Categories = append(p.y.Categories, " ")
		const overhang = 0.02 // in ranks, so that a group of ties shows
		p.segment(thick, ranks[g[0]]-overhang, line, ranks[g[1]]+overhang, line)
		lists.Fill(feet[g[0]:g[1]+1], line)
	}
	for i, rank := range ranks {
		p.segment(thin, rank, float64(i), rank, max(float64(i), feet[i]))
		marks.add(rank, float64(i), Glyph(0, 2.8))
	}
	line := float64(len(p.y.Categories))
	p.y.Categories = append(p.y.Categories, "critical difference")
	p.segment(draw.LineStyle{Color: Color(1), Width: 1.5}, 1, line, 1+critical, line)
	p.x = Axis{Label: "mean rank", Min: 1, Max: max(float64(len(ranks)), 1+critical), whole: true}
	return linesFigure(p, marks), nil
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
func linesFigure(p *panel, marks *Points) *Figure {
	const axisRoom, lineHeight = 42, 13
	p.y.inverted, p.y.listed, p.plotters = true, true, append(p.plotters, marks)
	height := axisRoom + lineHeight*vg.Length(len(p.y.Categories))
	return &Figure{PanelHeight: min(max(height, 1.25*vg.Inch), 20*vg.Inch), panels: []*panel{p}}
}
