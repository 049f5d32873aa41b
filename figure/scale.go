package figure

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A colorScale maps the numbers from low to high onto shades.
type colorScale struct {
	label     string
	low, high float64
}

const (
	shades              = 64
	barWidth, barHeight = 10, 128
	scaleLabelRoom      = 6 + labelSize
)

// shade returns the index of the shade for v, or -1 if v is not finite.
func (s *colorScale) shade(v float64) int {
	if !finite(v) {
		return -1
	}
	return int(math.Round((shades - 1) * min(max((v-s.low)/(s.high-s.low), 0), 1)))
}

func (s *colorScale) size(t *typesetter) vg.Point {
	ticks := linearTicks(s.low, s.high, 5, false)
	return vg.Point{X: barWidth + 3 + widest(t.style(tickSize), ticks) + scaleLabelRoom, Y: barHeight}
}

func (s *colorScale) draw(c draw.Canvas, t *typesetter) {
	for i := range shades {
		c.SetColor(sequential(float64(i) / (shades - 1)))
		c.Fill(rectangle(c.Min.X, c.Y(float64(i)/shades), c.Min.X+barWidth, min(c.Y(float64(i+2)/shades), c.Max.Y)))
	}
	style := t.style(tickSize)
	for _, tick := range linearTicks(s.low, s.high, 5, false) {
		y := c.Y((tick.Value - s.low) / (s.high - s.low))
		c.FillText(style, vg.Point{X: c.Min.X + barWidth + 3, Y: y - 0.43*tickSize}, tick.Label)
	}
	style = t.style(labelSize)
	style.XAlign, style.Rotation = draw.XCenter, math.Pi/2
	c.FillText(style, vg.Point{X: c.Max.X, Y: c.Center().Y}, wrapAtMost(style, s.label, barHeight+2*margin, 1))
}
