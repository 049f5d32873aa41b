package figure

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An Axis describes one axis of a panel.
type Axis struct {
	Label string

	// Log spaces the axis logarithmically. Values that are not positive are left out, with a note.
	Log bool

	// Categories, if any, name the positions 0, 1, 2 and so on.
	Categories []string

	// Ticks, if any, are the values to mark in place of round ones, provided that they fit.
	Ticks []float64

	// Min and Max, if they differ, are the range to show in place of that of the data.
	Min, Max float64

	whole    bool // ticks only at whole numbers
	flush    bool // no margin beyond the range
	fromZero bool // no margin below it
	inverted bool
	listed   bool // categories are lines of a list, whose length does not bound their names
}

// largest bounds the magnitudes that an axis takes, so that a range with its margins is finite.
const largest = 1e300

func finite(v float64) bool { return math.Abs(v) <= largest }

func (a Axis) check() error {
	switch {
	case a.Log && len(a.Categories) > 0:
		return fmt.Errorf("axis %q has categories, so it cannot be logarithmic", a.Label)
	case a.Min == a.Max:
	case !(a.Min < a.Max && a.shows(a.Min) && a.shows(a.Max)):
		return fmt.Errorf("axis %q cannot run from %g to %g", a.Label, a.Min, a.Max)
	}
	return nil
}

// shows reports whether v has a place on the axis's scale.
func (a Axis) shows(v float64) bool { return finite(v) && (!a.Log || v >= 1/largest) }

// limits returns the ends of the axis, given the range of the data.
func (a Axis) limits(low, high float64) (float64, float64) {
	switch {
	case len(a.Categories) > 0:
		return -0.5, float64(len(a.Categories)) - 0.5
	case a.Min != a.Max:
		low, high = a.Min, a.Max
	case !finite(low) || !finite(high):
		low, high = 1, 1
	}
	if a.Log {
		low, high = widen(math.Log(max(low, 1/largest)), math.Log(max(high, 1/largest)), 0.04)
		return math.Exp(max(low, -705)), math.Exp(min(high, 705))
	}
	if a.flush {
		return widen(low, high, 0)
	}
	if a.fromZero && low >= 0 {
		_, high = widen(0, high, 0.04)
		return 0, high
	}
	return widen(low, high, 0.04)
}

// widen adds a share of an interval to each end, and opens up one too narrow to divide.
func widen(low, high, share float64) (float64, float64) {
	pad := share * (high - low)
	if size := max(math.Abs(low), math.Abs(high)); high-low <= 1e-13*size || high-low < 1/largest {
		pad = size / 20
		if size < 1/largest {
			pad = 1
		}
	}
	return low - pad, high + pad
}

// apply sets the range, ticks and style of an axis that is about length long.
func (a Axis) apply(axis *plot.Axis, t *typesetter, length vg.Length, horizontal bool) {
	axis.Min, axis.Max = a.limits(axis.Min, axis.Max)
	if a.Log {
		axis.Scale = logScale{}
	}
	if a.inverted {
		axis.Scale = plot.InvertedScale{Normalizer: axis.Scale}
	}
	axis.Padding, axis.Tick.Length = 0, 3.5
	axis.Color, axis.Tick.Color = ink, ink
	axis.Label.TextStyle = t.style(labelSize)
	style := t.style(tickSize)
	style.XAlign, style.YAlign = axis.Tick.Label.XAlign, axis.Tick.Label.YAlign

	if horizontal {
		style.YAlign -= 0.15 // clear of the ticks
	}

	most := max(int(length/24), 4)
	ticks := a.ticks(axis.Min, axis.Max, most, length)
	if given := a.givenTicks(axis.Min, axis.Max); len(given) > 0 && apart(style, given, axis, length) {
		ticks, most = given, 0
	}
	for horizontal && len(a.Categories) == 0 && most > 2 && crowded(style, ticks, length) {
		most--
		ticks = a.ticks(axis.Min, axis.Max, most, length)
	}
	if horizontal && a.slantedHeight(t, length) > 0 {
		style.Rotation, style.XAlign, style.YAlign = math.Pi/4, draw.XRight, draw.YTop
	}
	axis.Tick.Label, axis.Tick.Marker = style, plot.ConstantTicks(ticks)
}

// slantedHeight returns the height of the categories of a horizontal axis if they must be slanted
// to fit, or else 0.
func (a Axis) slantedHeight(t *typesetter, length vg.Length) vg.Length {
	if len(a.Categories) == 0 {
		return 0
	}
	style, ticks := t.style(tickSize), a.ticks(0, 0, 0, length)
	if !crowded(style, ticks, length) {
		return 0
	}
	return widest(style, ticks) / math.Sqrt2
}

// logScale is plot.LogScale, but puts what is not positive off the low end and never panics.
type logScale struct{}

func (logScale) Normalize(low, high, v float64) float64 {
	if v <= 0 {
		return -1
	}
	return plot.LogScale{}.Normalize(low, high, v)
}
