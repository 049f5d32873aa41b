package figure

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// A pdfCanvas is a vg.Canvas on a PDF page. It stands in for gonum's, which stamps each file
// with the time, garbles text beyond ASCII and darkens translucent colours.
//
// fpdf counts y downwards from the top of the page, and vg upwards from the bottom.
type pdfCanvas struct {
	doc    *fpdf.Fpdf
	size   vg.Point
	images int
}

func newPDFCanvas(size vg.Point, ttf []byte) *pdfCanvas {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: size.X.Points(), Ht: size.Y.Points()}})
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetCatalogSort(true)
	doc.AddUTF8FontFromBytes("figure", "", slices.Clone(ttf)) // fpdf writes to its argument
	doc.AddPage()
	doc.SetLineJoinStyle("round")
	return &pdfCanvas{doc: doc, size: size}
}

func (c *pdfCanvas) xy(p vg.Point) (x, y float64) { return p.X.Points(), (c.size.Y - p.Y).Points() }

func (c *pdfCanvas) Size() (w, h vg.Length)   { return c.size.X, c.size.Y }
func (c *pdfCanvas) SetLineWidth(w vg.Length) { c.doc.SetLineWidth(w.Points()) }
func (c *pdfCanvas) Push()                    { c.doc.TransformBegin() }
func (c *pdfCanvas) Pop()                     { c.doc.TransformEnd() }
func (c *pdfCanvas) Scale(x, y float64)       { c.doc.Transform(fpdf.TransformMatrix{A: x, D: y}) }
func (c *pdfCanvas) Fill(path vg.Path)        { c.draw(path, "F") }

func (c *pdfCanvas) Stroke(path vg.Path) {
	if c.doc.GetLineWidth() > 0 {
		c.draw(path, "D")
	}
}

func (c *pdfCanvas) Translate(by vg.Point) {
	c.doc.Transform(fpdf.TransformMatrix{A: 1, D: 1, E: by.X.Points(), F: by.Y.Points()})
}

func (c *pdfCanvas) Rotate(angle float64) {
	sin, cos := math.Sincos(angle)
	c.doc.Transform(fpdf.TransformMatrix{A: cos, B: sin, C: -sin, D: cos})
}

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	points := make([]float64, len(pattern))
	for i, length := range pattern {
		points[i] = length.Points()
	}
	c.doc.SetDashPattern(points, offset.Points())
}

func (c *pdfCanvas) SetColor(colour color.Color) {
	if colour == nil {
		colour = color.Black
	}
	straight := color.NRGBAModel.Convert(colour).(color.NRGBA)
	r, g, b := int(straight.R), int(straight.G), int(straight.B)
	c.doc.SetFillColor(r, g, b)
	c.doc.SetDrawColor(r, g, b)
	c.doc.SetTextColor(r, g, b)
	c.doc.SetAlpha(float64(straight.A)/0xFF, "Normal")
}

func (c *pdfCanvas) draw(path vg.Path, style string) {
	if len(path) == 0 {
		return
	}
	for _, part := range path {
		x, y := c.xy(part.Pos)
		switch part.Type {
		case vg.MoveComp:
			c.doc.MoveTo(x, y)
		case vg.LineComp:
			c.doc.LineTo(x, y)
		case vg.ArcComp:
			const degrees = 180 / math.Pi
			c.doc.ArcTo(x, y, part.Radius.Points(), part.Radius.Points(), 0, part.Start*degrees, (part.Start+part.Angle)*degrees)
		case vg.CurveComp:
			x0, y0 := c.xy(part.Control[0])
			x1, y1 := c.xy(part.Control[len(part.Control)-1])
			if len(part.Control) == 1 { // raise the quadratic curve to a cubic one
				fromX, fromY := c.doc.GetXY()
				x0, y0, x1, y1 = (fromX+2*x0)/3, (fromY+2*y0)/3, (x+2*x1)/3, (y+2*y1)/3
			}
			c.doc.CurveBezierCubicTo(x0, y0, x1, y1, x, y)
		case vg.CloseComp:
			c.doc.ClosePath()
		}
	}
	c.doc.DrawPath(style)
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.doc.SetFont("figure", "", face.Font.Size.Points())
	x, y := c.xy(at)
	c.doc.Text(x, y, text)
}

func (c *pdfCanvas) DrawImage(area vg.Rectangle, img image.Image) {
	var file bytes.Buffer
	c.doc.SetError(png.Encode(&file, img))
	c.images++
	name, options := fmt.Sprint("image", c.images), fpdf.ImageOptions{ImageType: "png"}
	c.doc.RegisterImageOptionsReader(name, options, &file)
	x, y := c.xy(vg.Point{X: area.Min.X, Y: area.Max.Y})
	c.doc.ImageOptions(name, x, y, area.Size().X.Points(), area.Size().Y.Points(), false, options, 0, "")
}

func (c *pdfCanvas) WriteTo(w io.Writer) (int64, error) {
	var file bytes.Buffer
	if err := c.doc.Output(&file); err != nil {
		return 0, err
	}
	return file.WriteTo(w)
}
