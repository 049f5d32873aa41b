package figure

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	margin    = 8  // points around the page, and between its parts
	panelGap  = 12 // points between panels
	maxPanels = 400
)

// A page is a figure laid out: from the top, the title, the panels and the notes. The legend
// is to the right of a single column of panels, and under several.
type page struct {
	figure        *Figure
	text          *typesetter
	rows, columns int
	panel, size   vg.Point
	title, notes  string // wrapped

	panelArea, legendArea vg.Rectangle
	legendColumns         int
}

func newPage(f *Figure, format Format) (*page, error) {
	if len(f.panels) == 0 {
		return nil, errors.New("the figure has no panels")
	}
	if len(f.panels) > maxPanels {
		return nil, fmt.Errorf("the figure has %d panels: the limit is %d", len(f.panels), maxPanels)
	}
	text, err := newTypesetter(f.Font, format)
	if err != nil {
		return nil, err
	}
	p := &page{figure: f, text: text}
	if err := p.sizePanels(); err != nil {
		return nil, err
	}
	p.arrange()
	return p, nil
}

func (p *page) sizePanels() error {
	f, n := p.figure, len(p.figure.panels)
	switch {
	case f.Columns < 0:
		return fmt.Errorf("the figure has %d columns of panels", f.Columns)
	case f.Columns > 0:
		p.columns = min(f.Columns, n)
	case n == 4:
		p.columns = 2
	default:
		p.columns = min(n, 3)
	}
	p.rows = (n + p.columns - 1) / p.columns

	usual := []vg.Point{{X: 340, Y: 255}, {X: 245, Y: 200}, {X: 200, Y: 185}}[min(p.columns, 3)-1]
	p.panel = vg.Point{X: cmp.Or(f.PanelWidth, usual.X), Y: cmp.Or(f.PanelHeight, usual.Y)}
	if !(min(p.panel.X, p.panel.Y) >= 1.25*vg.Inch && max(p.panel.X, p.panel.Y) <= 20*vg.Inch) {
		return fmt.Errorf("a panel of %.3g × %.3g inches: want each side from 1.25 to 20", p.panel.X/vg.Inch, p.panel.Y/vg.Inch)
	}
	if f.PanelHeight == 0 { // slanted names take room from the data
		var slant vg.Length
		for _, panel := range f.panels {
			if panel != nil {
				slant = max(slant, panel.x.slantedHeight(p.text, p.axisLengths().X))
			}
		}
		p.panel.Y += slant
	}
	return nil
}

// axisLengths returns about how long the axes of a panel are.
func (p *page) axisLengths() vg.Point { return p.panel.Sub(vg.Point{X: 45, Y: 35}) }

// arrange places the parts from the bottom of the page up.
func (p *page) arrange() {
	panels := vg.Point{X: vg.Length(p.columns) * p.panel.X, Y: vg.Length(p.rows) * p.panel.Y}
	legend, beside := p.figure.legend, p.columns == 1 || p.figure.legend.scale != nil
	p.legendColumns = legend.columnsToFit(p.text, panels, beside)
	key := legend.size(p.text, p.legendColumns)

	width := max(panels.X, key.X)
	if beside && key.X > 0 {
		width = panels.X + margin + key.X
	}
	p.title = wrap(p.text.style(titleSize), p.figure.Title, width)
	p.notes = wrap(p.text.style(noteSize), strings.Join(p.figure.Notes, " "), width)

	y := margin + spaced(p.height(p.notes, noteSize))
	corner := vg.Point{X: margin + panels.X + margin, Y: y + panels.Y - key.Y - margin/2}
	if !beside {
		corner = vg.Point{X: margin + (width-key.X)/2, Y: y}
		y += spaced(key.Y)
	}
	p.legendArea = vg.Rectangle{Max: key}.Add(corner)
	p.panelArea = vg.Rectangle{Max: panels}.Add(vg.Point{X: margin, Y: y})
	y += panels.Y + p.height(p.title, titleSize)
	p.size = vg.Point{X: ceil(width + 2*margin), Y: ceil(y + margin)}
}

// height returns the height of some lines of text, which is 0 if there are none.
func (p *page) height(lines string, size vg.Length) vg.Length {
	if lines == "" {
		return 0
	}
	return p.text.style(size).Height(lines)
}

// spaced returns the room for a part of the given height, which is none for an empty one.
func spaced(height vg.Length) vg.Length {
	if height <= 0 {
		return 0
	}
	return height + margin
}

func ceil(l vg.Length) vg.Length { return vg.Length(math.Ceil(float64(l))) }

func (p *page) draw(canvas vg.Canvas) {
	c := draw.Canvas{Canvas: canvas, Rectangle: vg.Rectangle{Max: p.size}}
	c.SetColor(color.White)
	c.Fill(c.Path())

	title := p.text.style(titleSize)
	title.XAlign, title.YAlign = draw.XCenter, draw.YTop
	c.FillText(title, vg.Point{X: c.Center().X, Y: c.Max.Y - margin/4}, p.title)
	p.drawPanels(draw.Canvas{Canvas: canvas, Rectangle: p.panelArea})
	p.figure.legend.draw(draw.Canvas{Canvas: canvas, Rectangle: p.legendArea}, p.text, p.legendColumns)
	notes := p.text.style(noteSize)
	notes.Color = grey(0x55)
	c.FillText(notes, vg.Point{X: margin, Y: margin}, p.notes)
}

func (p *page) drawPanels(c draw.Canvas) {
	plots := make([]*plot.Plot, p.rows*p.columns)
	for i, panel := range p.figure.panels {
		if panel != nil {
			plots[i] = p.plotOf(panel)
		}
	}
	tiles := draw.Tiles{Rows: p.rows, Cols: p.columns, PadX: panelGap, PadY: panelGap}
	canvases := slices.Concat(plot.Align(slices.Collect(slices.Chunk(plots, p.columns)), tiles, c)...)
	for i, panel := range p.figure.panels {
		if panel != nil {
			plots[i].Draw(canvases[i])
			data := plots[i].DataCanvas(canvases[i])
			p.drawLabels(panel, canvases[i], data.Center())
		}
	}
}

// labels returns the title and axis labels of a panel, wrapped to fit it.
func (p *page) labels(panel *panel) (title, x, y string) {
	const axisRoom = 40
	style := p.text.style(labelSize)
	return wrapAtMost(style, panel.title, p.panel.X-axisRoom, 3),
		wrapAtMost(style, panel.x.Label, p.panel.X-axisRoom, 2),
		wrapAtMost(style, panel.y.Label, p.panel.Y-axisRoom, 2)
}

// plotOf returns the plot of a panel, with blank room for its labels. gonum/plot would
// centre them on the panel and not on the data, and misjudges their place on a log axis.
func (p *page) plotOf(panel *panel) *plot.Plot {
	plt := plot.New()
	plt.BackgroundColor = nil
	lines := draw.LineStyle{Color: grey(0xEB), Width: 0.5}
	plt.Add(&plotter.Grid{Horizontal: lines, Vertical: lines})
	plt.Add(panel.plotters...)
	panel.x.apply(&plt.X, p.text, p.axisLengths().X, true)
	panel.y.apply(&plt.Y, p.text, p.axisLengths().Y, false)

	style := p.text.style(labelSize)
	blank := func(label string) (string, vg.Length) {
		if label == "" {
			return "", 0
		}
		return " ", style.Height(label) - style.Height(" ") + 3
	}
	title, x, y := p.labels(panel)
	plt.Title.TextStyle = style
	plt.Title.Text, plt.Title.Padding = blank(title)
	plt.X.Label.Text, plt.X.Label.Padding = blank(x)
	plt.Y.Label.Text, plt.Y.Label.Padding = blank(y)
	return plt
}

func (p *page) drawLabels(panel *panel, c draw.Canvas, centre vg.Point) {
	title, x, y := p.labels(panel)
	style := p.text.style(labelSize)
	descent := style.FontExtents().Descent
	style.XAlign = draw.XCenter
	c.FillText(style, vg.Point{X: centre.X, Y: c.Min.Y + descent}, x)
	style.YAlign = draw.YTop
	c.FillText(style, vg.Point{X: centre.X, Y: c.Max.Y + descent}, title)
	style.Rotation = math.Pi / 2
	c.FillText(style, vg.Point{X: c.Min.X - descent, Y: centre.Y}, y)
}
