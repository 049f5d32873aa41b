package figure

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

const maxPixels = 100e6

func newCanvas(format Format, size vg.Point, dpi int, text *typesetter) (vg.CanvasWriterTo, error) {
	switch format {
	case SVG:
		return &svgCanvas{Canvas: vgsvg.New(size.X, size.Y), text: text}, nil
	case PDF:
		return newPDFCanvas(size, text.ttf), nil
	case PNG:
		dpi = cmp.Or(dpi, 200)
		if dpi < 10 || size.X.Dots(float64(dpi))*size.Y.Dots(float64(dpi)) > maxPixels {
			return nil, fmt.Errorf("a PNG at %d dots per inch: want at least 10, and at most %g pixels in all", dpi, maxPixels)
		}
		return vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(dpi))}, nil
	}
	return nil, fmt.Errorf("unknown figure format %q: choose svg, png or pdf", format)
}

// An svgCanvas keeps the layout in a viewer that lacks the font. It names others with the same
// metrics, and tells the viewer how long each line of text is to be.
type svgCanvas struct {
	*vgsvg.Canvas
	text       *typesetter
	attributes []string // to add to each text element
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, line string) {
	c.Canvas.FillString(face, at, line)
	var length string
	if !strings.ContainsFunc(line, c.text.lacks) {
		length = fmt.Sprintf(`textLength="%.2f" lengthAdjust="spacingAndGlyphs" `, face.Width(line).Points())
	}
	c.attributes = append(c.attributes, length)
}

// WriteTo edits the markup that gonum wrote. Text cannot be taken for markup, since its angle
// brackets and quotation marks are escaped.
func (c *svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var svg strings.Builder
	if _, err := c.Canvas.WriteTo(&svg); err != nil {
		return 0, err
	}
	const family = `style="font-family:Liberation Sans`
	parts := strings.SplitAfter(strings.ReplaceAll(svg.String(), family, family+",Arial,Helvetica,sans-serif"), "<text ")
	for i, attributes := range c.attributes {
		parts[i] += attributes
	}
	n, err := io.WriteString(w, strings.Join(parts, ""))
	return int64(n), err
}
