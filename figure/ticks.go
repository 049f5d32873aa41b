package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

func (a Axis) ticks(low, high float64, most int, length vg.Length) []plot.Tick {
	switch {
	case len(a.Categories) > 0:
		var ticks []plot.Tick
		step := 1 + len(a.Categories)*int(tickSize+1.5)/int(length)
		characters := 28
		if !a.listed {
			characters = min(int(length/7), characters)
		}
		for i := 0; i < len(a.Categories); i += step {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: shorten(a.Categories[i], characters)})
		}
		return ticks
	case a.Log && high > 5*low:
		return logTicks(low, high, most)
	}
	return linearTicks(low, high, most, a.whole)
}

// givenTicks returns those of Ticks that lie from low to high.
func (a Axis) givenTicks(low, high float64) (ticks []plot.Tick) {
	for _, v := range slices.Sorted(slices.Values(a.Ticks)) {
		label := decimal(v, -1)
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
	return decimal(v, max(-exponent, 0))
}

// decimal writes, for example, −0.25.
func decimal(v float64, decimals int) string {
	return strings.Replace(strconv.FormatFloat(v, 'f', decimals, 64), "-", "−", 1)
}

// scientific writes, for example, 2.5e−7.
func scientific(v float64, decimals int) string {
	mantissa, power, _ := strings.Cut(strconv.FormatFloat(v, 'e', decimals, 64), "e")
	if e, _ := strconv.Atoi(power); e != 0 {
		mantissa += "e" + strconv.Itoa(e)
	}
	return strings.ReplaceAll(mantissa, "-", "−")
}
