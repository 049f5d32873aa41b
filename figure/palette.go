package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	ink   = grey(0x22)
	white = grey(0xFF)

	// Six of Okabe and Ito's colours and three of Paul Tol's, all designed to stay distinct
	// under colour blindness. Their yellows are too faint on white.
	hues = []color.NRGBA{
		rgb(0x0072B2), rgb(0xD55E00), rgb(0x009E73), rgb(0xCC79A7), rgb(0xE69F00), rgb(0x56B4E9),
		rgb(0x332288), rgb(0x882255), rgb(0x999933),
	}

	// Stops from pale yellow to dark blue, which fall steadily in lightness.
	ramp = []color.NRGBA{rgb(0xFFFFE0), rgb(0xBFE6B8), rgb(0x45B3C2), rgb(0x2360A8), rgb(0x0A1E5A)}

	shapes = []draw.GlyphDrawer{
		draw.CircleGlyph{}, polygon{3, math.Pi / 2, 1.35}, polygon{4, math.Pi / 4, 1.2}, polygon{4, 0, 1.3}, polygon{3, -math.Pi / 2, 1.35},
	}

	dashes = [][]vg.Length{nil, {5, 2}, {1.5, 1.5}, {6, 1.5, 1.5, 1.5}}
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xFF}
}

func grey(level uint8) color.NRGBA { return color.NRGBA{R: level, G: level, B: level, A: 0xFF} }

// Color returns the colour of cluster or series k, and grey for noise, whose k is negative.
// Nine colour-blind-safe hues come first, then darker and lighter shades of them.
func Color(k int) color.NRGBA {
	if k < 0 {
		return grey(0x88)
	}
	hue := hues[k%len(hues)]
	switch k / len(hues) % 3 {
	case 1:
		return mix(hue, grey(0), 0.35)
	case 2:
		return mix(hue, white, 0.35)
	}
	return hue
}

// Glyph returns the marker of cluster or series k, and a cross for noise. Markers differ in
// shape as well as in colour, so that no two of the first 135 are alike.
func Glyph(k int, radius vg.Length) draw.GlyphStyle {
	if k < 0 {
		return draw.GlyphStyle{Color: Color(k), Radius: 1.3 * radius, Shape: draw.CrossGlyph{}}
	}
	return draw.GlyphStyle{Color: Color(k), Radius: radius, Shape: shapes[k%len(shapes)]}
}

// mix returns the colour a share t of the way from a to b.
func mix(a, b color.NRGBA, t float64) color.NRGBA {
	between := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + t*(float64(b)-float64(a)))) }
	return color.NRGBA{R: between(a.R, b.R), G: between(a.G, b.G), B: between(a.B, b.B), A: 0xFF}
}

func translucent(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(0xFF * opacity)
	return c
}

// sequential returns the shade for t in [0, 1], from light to dark.
func sequential(t float64) color.NRGBA {
	t *= float64(len(ramp) - 1)
	i := min(int(t), len(ramp)-2)
	return mix(ramp[i], ramp[i+1], t-float64(i))
}

// A polygon is a filled regular polygon, scaled to look as heavy as a circle. Like that it leaves the
// line style alone, which keeps files small.
type polygon struct {
	sides       int
	turn, scale float64
}

func (p polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, at vg.Point) {
	corners := make([]vg.Point, p.sides)
	for i := range corners {
		sin, cos := math.Sincos(p.turn + 2*math.Pi*float64(i)/float64(p.sides))
		corners[i] = at.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(style.Radius * vg.Length(p.scale)))
	}
	c.FillPolygon(style.Color, corners)
}
