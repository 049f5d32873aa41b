package figure

import (
	"fmt"
	"image/color"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/mixture"
)

// Points is a plotter of markers that each have their own style.
type Points struct {
	plotter.XYs
	Styles []draw.GlyphStyle // one for each point
}

// NewPoints returns points that are coloured by responsibility. Each has the marker of its most
// probable cluster, in the mean of the clusters' colours weighted by its row of resp. If
// noise is set, the last column of resp is the noise's.
func NewPoints(xys plotter.XYs, resp mat.Matrix, noise bool) (*Points, error) {
	n, columns := resp.Dims()
	if n != len(xys) {
		return nil, fmt.Errorf("%d points, but responsibilities for %d", len(xys), n)
	}
	cluster := func(k int) int {
		if noise && k == columns-1 {
			return mixture.NoiseCluster
		}
		return k
	}
	p := &Points{XYs: xys, Styles: make([]draw.GlyphStyle, n)}
	row := make([]float64, columns)
	for i := range xys {
		var red, green, blue float64
		for k, r := range mat.Row(row, i, resp) {
			c := Color(cluster(k))
			red, green, blue = red+r*float64(c.R), green+r*float64(c.G), blue+r*float64(c.B)
		}
		p.Styles[i] = Glyph(cluster(floats.MaxIdx(row)), markerRadius(n))
		p.Styles[i].Color = color.NRGBA{R: uint8(red + 0.5), G: uint8(green + 0.5), B: uint8(blue + 0.5), A: 0xC0}
	}
	return p, nil
}

// markerRadius shrinks markers as there are more of them.
func markerRadius(n int) vg.Length {
	return vg.Length(min(max(7/math.Pow(float64(n), 0.23), 1), 2.2))
}

// Plot implements plot.Plotter.
func (p *Points) Plot(c draw.Canvas, plt *plot.Plot) {
	at := placer(c, plt)
	for i, xy := range p.XYs {
		c.DrawGlyph(p.Styles[i], at(xy.X, xy.Y))
	}
}

// DataRange implements plot.DataRanger.
func (p *Points) DataRange() (xmin, xmax, ymin, ymax float64) { return plotter.XYRange(p.XYs) }

func (p *Points) add(x, y float64, style draw.GlyphStyle) {
	p.XYs, p.Styles = append(p.XYs, plotter.XY{X: x, Y: y}), append(p.Styles, style)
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
