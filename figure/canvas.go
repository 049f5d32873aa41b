package figure

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const maxPixels = 100e6

func newCanvas(format Format, size vg.Point, dpi int, ttf []byte) (vg.CanvasWriterTo, error) {
	switch format {
	case SVG:
		return svgCanvas{vgsvg.New(size.X, size.Y)}, nil
	case PDF:
		return newPDFCanvas(size, ttf), nil
	case PNG:
		dpi = cmp.Or(dpi, 200)
		if dpi < 10 || size.X.Dots(float64(dpi))*size.Y.Dots(float64(dpi)) > maxPixels {
			return nil, fmt.Errorf("a PNG at %d dots per inch: want at least 10, and at most %g pixels in all", dpi, maxPixels)
		}
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(dpi))}, nil
	}
	return nil, fmt.Errorf("unknown figure format %q: choose svg, png or pdf", format)
}

// svgCanvas names fonts with the same metrics as Liberation Sans, for viewers that lack it.
type svgCanvas struct{ *vgsvg.Canvas }

func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var svg strings.Builder
	if _, err := c.Canvas.WriteTo(&svg); err != nil {
		return 0, err
	}
	const font = `style="font-family:Liberation Sans` // a quotation mark in text is escaped, so cannot match
	n, err := io.WriteString(w, strings.ReplaceAll(svg.String(), font, font+",Arial,Helvetica,sans-serif"))
	return int64(n), err
}
