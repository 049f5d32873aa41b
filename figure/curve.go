package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// mostMarkers is the length of the longest line whose points are marked.
const mostMarkers = 20

// An estimate is a point with an interval around its y.
type estimate struct{ x, y, low, high float64 }

// A curve is the plotter of a Series.
type curve struct {
	box
	runs           [][]estimate // between gaps
	index          int          // of its style
	joined, marked bool
	bars           bool    // in place of a band
	shift          float64 // along x
}

func (s *curve) line() draw.LineStyle {
	return draw.LineStyle{Color: Color(s.index), Width: 1.2, Dashes: dashes[s.index%len(dashes)]}
}

func (s *curve) entry(name string) entry {
	e := entry{name: name}
	if s.joined {
		e.line = s.line()
	}
	if s.marked {
		e.glyph = Glyph(s.index, 2.3)
	}
	return e
}

func (s *curve) Plot(c draw.Canvas, plt *plot.Plot) {
	at := placer(c, plt)
	for _, run := range s.runs {
		var middle, lower, upper []vg.Point
		for _, p := range run {
			middle = append(middle, at(p.x+s.shift, p.y))
			lower = append(lower, at(p.x+s.shift, p.low))
			upper = append(upper, at(p.x+s.shift, p.high))
		}
		joined := s.joined && len(run) > 1
		if s.bars || !joined {
			s.drawBars(c, lower, upper)
		} else {
			s.drawBand(c, lower, upper)
		}
		if joined {
			stroke(c, s.line(), simplify(middle))
		}
		if s.marked || !joined {
			for _, p := range middle {
				c.DrawGlyph(Glyph(s.index, 2.3), p)
			}
		}
	}
}

func (s *curve) drawBars(c draw.Canvas, lower, upper []vg.Point) {
	for i := range lower {
		if lower[i] != upper[i] {
			stroke(c, draw.LineStyle{Color: Color(s.index), Width: 1}, []vg.Point{lower[i], upper[i]})
		}
	}
}

func (s *curve) drawBand(c draw.Canvas, lower, upper []vg.Point) {
	if !slices.Equal(lower, upper) {
		slices.Reverse(lower)
		c.FillPolygon(translucent(Color(s.index), 0.16), c.ClipPolygonXY(append(simplify(upper), simplify(lower)...)))
	}
}

// A rule is the plotter of a Reference.
type rule struct {
	y     float64
	style draw.LineStyle
}

func referenceStyle(i int) draw.LineStyle {
	return draw.LineStyle{Color: grey(0x44), Width: 0.7, Dashes: dashes[(i+1)%len(dashes)]}
}

func (r rule) DataRange() (xmin, xmax, ymin, ymax float64) {
	return math.Inf(1), math.Inf(-1), r.y, r.y
}

func (r rule) Plot(c draw.Canvas, plt *plot.Plot) {
	at := placer(c, plt)
	stroke(c, r.style, []vg.Point{at(plt.X.Min, r.y), at(plt.X.Max, r.y)})
}
