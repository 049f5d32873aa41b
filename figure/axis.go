package figure

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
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

// givenTicks returns those of Ticks that lie from low to high.
func (a Axis) givenTicks(low, high float64) (ticks []plot.Tick) {
	for _, v := range slices.Sorted(slices.Values(a.Ticks)) {
		label := strings.Replace(strconv.FormatFloat(v, 'f', -1, 64), "-", "−", 1)
		if size := math.Abs(v); v != 0 && (size < 1e-3 || size >= 1e6) {
			label = scientific(v, -1)
		}
		if low <= v && v <= high {
			ticks = append(ticks, plot.Tick{Value: v, Label: label})
		}
	}
	return ticks
}

// apart reports whether no two labels of ascending ticks touch.
func apart(style text.Style, ticks []plot.Tick, axis *plot.Axis, length vg.Length) bool {
	for i, tick := range ticks[1:] {
		gap := length * vg.Length(math.Abs(axis.Norm(tick.Value)-axis.Norm(ticks[i].Value)))
		if gap < (style.Width(tick.Label)+style.Width(ticks[i].Label))/2+3 {
			return false
		}
	}
	return true
}

func crowded(style text.Style, ticks []plot.Tick, length vg.Length) bool {
	return (widest(style, ticks)+6)*vg.Length(len(ticks)) > length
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

func (a Axis) ticks(low, high float64, most int, length vg.Length) []plot.Tick {
	switch {
	case len(a.Categories) > 0:
		var ticks []plot.Tick
		step := 1 + len(a.Categories)*int(tickSize+1.5)/int(length)
		for i := 0; i < len(a.Categories); i += step {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: shorten(a.Categories[i], min(int(length/7), 28))})
		}
		return ticks
	case a.Log && high > 5*low:
		return logTicks(low, high, most)
	}
	return linearTicks(low, high, most, a.whole)
}

func widest(style text.Style, ticks []plot.Tick) (width vg.Length) {
	for _, tick := range ticks {
		width = max(width, style.Width(tick.Label))
	}
	return width
}

// linearTicks returns up to about most ticks, at multiples of 1, 2 or 5 times a power of ten.
// Unlike gonum's, their labels stay distinct however far the range is from zero.
func linearTicks(low, high float64, most int, whole bool) []plot.Tick {
	rough := (high - low) / float64(most)
	if whole {
		rough = max(rough, 1)
	}
	exponent := int(math.Floor(math.Log10(rough)))
	unit := math.Pow10(exponent)
	step := 10 * unit
	for _, multiple := range []float64{5, 2, 1} {
		if multiple*unit >= rough {
			step = multiple * unit
		}
	}
	if step == 10*unit {
		exponent++
	}
	var ticks []plot.Tick
	for i := math.Ceil(low/step - 1e-9); i <= high/step+1e-9; i++ {
		ticks = append(ticks, plot.Tick{Value: min(max(i*step, low), high), Label: tickLabel(i*step, exponent)})
	}
	if len(ticks) < 2 && most < 8 {
		return linearTicks(low, high, most+1, whole)
	}
	return ticks
}

// logTicks returns ticks at powers of ten, with 2 and 5 or 3 between them if there is room.
func logTicks(low, high float64, most int) []plot.Tick {
	first, last := math.Log10(low), math.Log10(high)
	decades := last - first
	multiples, step := []float64{1}, 1
	if decades < 1.2 || decades < 2.5 && 3*decades <= float64(most) {
		multiples = []float64{1, 2, 5}
	} else if decades < 2.2 {
		multiples = []float64{1, 3}
	} else {
		step = int(math.Ceil(decades / float64(most)))
	}
	var ticks []plot.Tick
	for e := int(math.Floor(first)); e <= int(last); e++ {
		for _, m := range multiples {
			v := m * math.Pow10(e)
			if e%step != 0 || v < low || v > high {
				continue
			}
			label := tickLabel(v, e)
			if first < -4.5 || last > 5.5 {
				label = scientific(v, 0)
			}
			ticks = append(ticks, plot.Tick{Value: v, Label: label})
		}
	}
	return ticks
}

// tickLabel writes v, which is a multiple of 10^exponent.
func tickLabel(v float64, exponent int) string {
	if v == 0 {
		return "0"
	}
	digits := int(math.Floor(math.Log10(math.Abs(v))+1e-9)) - exponent
	if exponent < -4 && digits < 4 || exponent > 5 {
		return scientific(v, digits)
	}
	return strings.Replace(strconv.FormatFloat(v, 'f', max(-exponent, 0), 64), "-", "−", 1)
}

// scientific writes, for example, 2.5e−7.
func scientific(v float64, decimals int) string {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', decimals, 64), "e")
	if e, _ := strconv.Atoi(power); e != 0 {
		mantissa += "e" + strconv.Itoa(e)
	}
	return strings.ReplaceAll(mantissa, "-", "−")
}

// logScale is plot.LogScale, but puts what is not positive off the low end and never panics.
type logScale struct{}

func (logScale) Normalize(low, high, v float64) float64 {
	if v <= 0 {
		return -1
	}
	return plot.LogScale{}.Normalize(low, high, v)
}

// A box is the range of some data. It implements plot.DataRanger.
type box struct{ xmin, xmax, ymin, ymax float64 }

func emptyBox() box { return box{math.Inf(1), math.Inf(-1), math.Inf(1), math.Inf(-1)} }

func (b *box) include(x, y float64) {
	*b = box{min(b.xmin, x), max(b.xmax, x), min(b.ymin, y), max(b.ymax, y)}
}

// DataRange returns the range.
func (b box) DataRange() (xmin, xmax, ymin, ymax float64) { return b.xmin, b.xmax, b.ymin, b.ymax }

// Plot draws nothing: adding a box to a plot only makes room for it.
func (box) Plot(draw.Canvas, *plot.Plot) {}
