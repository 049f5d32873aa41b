package figure

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Series is a line through some points, with an optional interval at each.
type Series struct {
	// Name is its entry in the legend. Series with one name share an entry and a style,
	// within a panel and across panels. An empty name has no entry.
	Name string

	// X may be nil, which means 0, 1, 2 and so on: the positions of an axis's categories.
	// Points are joined in the order given. A NaN leaves a gap.
	X, Y []float64

	// Low and High, if not nil, are the ends of an interval at each point. They are drawn
	// as a band, or as bars if Bars is set or the points are not joined.
	Low, High []float64
	Bars      bool

	// Unjoined draws markers without a line. Series over categories are never joined.
	Unjoined bool

	// Style, counted from 1, picks the colour, marker and dashes, so that a series can look the
	// same in several figures. Zero goes by the order in which names first appear.
	Style int

	joinsCategories bool
}

// A Reference is a horizontal line across a panel, such as a true value.
type Reference struct {
	Name string
	Y    float64
}

// A Panel is one pair of axes of a Lines figure.
type Panel struct {
	Title      string
	X, Y       Axis
	Series     []Series
	References []Reference
}

// Zoom narrows the vertical axis to the better values, if the worst third would flatten them.
// The interval of the best one stays in view.
func (p *Panel) Zoom(better Direction) {
	var points []estimate
	for _, s := range p.Series {
		for i, y := range s.Y {
			if finite(y) {
				points = append(points, s.at(i))
			}
		}
	}
	if len(points) < 6 {
		return
	}
	slices.SortStableFunc(points, func(a, b estimate) int { return cmp.Compare(a.y, b.y) })
	if better == HigherIsBetter {
		slices.Reverse(points)
	}
	best, worst := points[0], points[len(points)-1]
	if reach := 1.5 * (points[2*len(points)/3].y - best.y); reach != 0 && (worst.y-best.y)/reach > 3 {
		shown := []float64{best.y - 0.05*reach, best.y + reach, best.low, best.high}
		shown = slices.DeleteFunc(shown, func(y float64) bool { return math.IsInf(y, 0) })
		p.Y.Min, p.Y.Max = slices.Min(shown), slices.Max(shown)
	}
}

// Lines draws series with their intervals, in panels that share one legend.
// Points that cannot be drawn are counted in a note.
func Lines(panels ...Panel) (*Figure, error) {
	if len(panels) == 0 {
		return nil, errors.New("a figure needs at least one panel")
	}
	b := lineBuilder{figure: new(Figure), long: slices.ContainsFunc(panels, Panel.hasLongLine)}
	for i, p := range panels {
		if err := p.check(); err != nil {
			return nil, fmt.Errorf("panel %d: %w", i, err)
		}
		b.addPanel(p)
	}
	return b.finish(), nil
}

func (p Panel) check() error {
	if err := errors.Join(p.X.check(), p.Y.check()); err != nil {
		return err
	}
	for _, s := range p.Series {
		n := len(s.Y)
		if s.X != nil && len(s.X) != n {
			return fmt.Errorf("series %q has %d values of X and %d of Y", s.Name, len(s.X), n)
		}
		if (s.Low != nil || s.High != nil) && (len(s.Low) != n || len(s.High) != n) {
			return fmt.Errorf("series %q has %d values of Y, but %d of Low and %d of High", s.Name, n, len(s.Low), len(s.High))
		}
	}
	return nil
}

func (p Panel) hasLongLine() bool {
	return slices.ContainsFunc(p.Series, func(s Series) bool { return !s.Unjoined && len(s.Y) > mostMarkers })
}

// at returns point i, whose interval has no width if the series gives none.
func (s Series) at(i int) estimate {
	point := estimate{x: float64(i), y: s.Y[i], low: s.Y[i], high: s.Y[i]}
	if i < len(s.X) {
		point.x = s.X[i]
	}
	if i < min(len(s.Low), len(s.High)) && !math.IsNaN(s.Low[i]) && !math.IsNaN(s.High[i]) {
		point.low, point.high = s.Low[i], s.High[i]
	}
	return point
}

// A lineBuilder keeps what the panels of a figure share.
type lineBuilder struct {
	figure                        *Figure
	names, referenceNames         []string // a name's index picks its style
	long                          bool     // some line has too many points to mark, so none is marked
	references                    []entry
	outOfSight                    []string // the series that lie wholly beyond an axis
	undefined, unlogged, offRange int      // points that are not drawn
}

// indexOf returns the index of name in names, adding it if it is new.
func indexOf[S ~string](names *[]S, name S) int {
	if !slices.Contains(*names, name) {
		*names = append(*names, name)
	}
	return slices.Index(*names, name)
}

func (b *lineBuilder) addPanel(p Panel) {
	out := &panel{title: p.Title, x: p.X, y: p.Y}
	out.x.whole, out.y.whole = true, true
	for _, r := range p.References {
		if b.drawable(p.Y, r.Y) {
			line := rule{y: r.Y, style: referenceStyle(indexOf(&b.referenceNames, r.Name))}
			out.plotters = append(out.plotters, line)
			out.y.whole = out.y.whole && r.Y == math.Round(r.Y)
			b.references = append(b.references, entry{name: r.Name, line: line.style})
		}
	}
	var names []string
	for _, s := range p.Series {
		indexOf(&names, s.Name)
	}
	for _, s := range p.Series {
		offRange := b.offRange
		c := b.curveOf(s, p)
		if n := b.offRange - offRange; s.Name != "" && n > 0 && n >= len(slices.Concat(c.runs...)) {
			indexOf(&b.outOfSight, s.Name)
		}
		if len(p.X.Categories) > 0 { // set the series side by side
			c.shift = (float64(slices.Index(names, s.Name)) - float64(len(names)-1)/2) * min(0.15, 0.7/float64(len(names)))
			if s.joinsCategories {
				c.shift /= 3 // only so that the bars do not hide each other
			}
		}
		for _, point := range slices.Concat(c.runs...) {
			out.x.whole = out.x.whole && point.x == math.Round(point.x)
			out.y.whole = out.y.whole && point.y == math.Round(point.y)
		}
		out.plotters = append(out.plotters, c)
		b.figure.legend.add(c.entry(s.Name))
	}
	out.y.whole = out.y.whole && p.Y.Min == p.Y.Max && spansSeveral(p.Series)
	b.figure.panels = append(b.figure.panels, out)
}

// spansSeveral reports whether any value is beyond ±1, so cannot be a share that happens to be 0 or 1.
func spansSeveral(series []Series) bool {
	return slices.ContainsFunc(series, func(s Series) bool {
		return slices.ContainsFunc(s.Y, func(y float64) bool { return math.Abs(y) > 1 })
	})
}

// curveOf splits a series into runs of points that can be drawn.
func (b *lineBuilder) curveOf(s Series, p Panel) *curve {
	c := &curve{index: indexOf(&b.names, s.Name), joined: s.joinsCategories || !s.Unjoined && len(p.X.Categories) == 0, bars: s.Bars, box: emptyBox()}
	if s.Style > 0 {
		c.index = s.Style - 1
	}
	c.marked = !c.joined || !b.long || s.joinsCategories
	broken := true
	for i, y := range s.Y {
		point := s.at(i)
		if !b.drawable(p.X, point.x) || !b.drawable(p.Y, y) {
			broken = true
			continue
		}
		for _, v := range []float64{y, point.low, point.high} {
			if p.Y.shows(v) {
				c.include(point.x, v)
			}
		}
		if broken {
			c.runs = append(c.runs, nil)
		}
		c.runs[len(c.runs)-1], broken = append(c.runs[len(c.runs)-1], point), false
	}
	return c
}

// drawable reports whether v has a place on the scale of the axis, and counts it for the
// notes if it will not be seen.
func (b *lineBuilder) drawable(a Axis, v float64) bool {
	switch {
	case !finite(v):
		b.undefined++
		return false
	case !a.shows(v):
		b.unlogged++
		return false
	case a.Min != a.Max || len(a.Categories) > 0:
		if low, high := a.limits(v, v); v < low || v > high {
			b.offRange++
		}
	}
	return true
}

func (b *lineBuilder) finish() *Figure {
	b.figure.legend.add(b.references...)
	if b.undefined > 0 {
		b.figure.note("Not drawn: %s without a finite value.", count(b.undefined, "point"))
	}
	if b.unlogged > 0 {
		b.figure.note("Not drawn: %s at or below zero on a logarithmic axis.", count(b.unlogged, "point"))
	}
	if b.offRange > 0 {
		b.figure.note("Not drawn: %s beyond the ends of an axis.", count(b.offRange, "point"))
	}
	if len(b.outOfSight) > 0 {
		b.figure.note("They include whole lines: %s.", strings.Join(b.outOfSight, ", "))
	}
	return b.figure
}
