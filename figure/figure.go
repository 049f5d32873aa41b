package figure

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/internal/atomicfile"
)

// A Figure is one or more panels, with a legend and notes that they share.
// Its fields may be changed before it is written.
type Figure struct {
	Title string
	Notes []string // printed under the panels

	// Columns is the number of panels in a row. Zero picks from one to three.
	Columns int

	// PanelWidth and PanelHeight are the size of each panel with its axes, from 1.25 to 20
	// inches. Zero picks a size. The title, legend and notes add to the size of the page.
	PanelWidth, PanelHeight vg.Length

	// DPI is the resolution of a PNG. Zero means 200.
	DPI int

	// Font is a TrueType font to use in place of Liberation Sans, which covers Latin, Greek
	// and Cyrillic. In a PNG or PDF, a character that the font lacks is written as <U+4E2D>.
	Font []byte

	panels []*panel // nil leaves a gap
	legend legend
}

// A panel is one pair of axes and what is drawn on them.
type panel struct {
	title    string
	x, y     Axis
	plotters []plot.Plotter
}

// segment adds a straight line.
func (p *panel) segment(style draw.LineStyle, x0, y0, x1, y1 float64) {
	p.plotters = append(p.plotters, &plotter.Line{XYs: plotter.XYs{{X: x0, Y: y0}, {X: x1, Y: y1}}, LineStyle: style})
}

// A Format is a kind of image file.
type Format string

// The formats that a Figure can be written in.
const (
	SVG Format = "svg"
	PNG Format = "png"
	PDF Format = "pdf"
)

// FormatOf returns the format that the ending of path names, in any letter case.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if !slices.Contains([]Format{SVG, PNG, PDF}, format) {
		return "", fmt.Errorf("cannot tell the format of the figure %q: end its name in .svg, .png or .pdf", path)
	}
	return format, nil
}

// Save writes the figure to path, whole or not at all. The ending picks the format.
func (f *Figure) Save(path string) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, func(w io.Writer) error { return f.Encode(w, format) })
}

// Encode writes the figure to w.
func (f *Figure) Encode(w io.Writer, format Format) error {
	page, err := newPage(f, format)
	if err != nil {
		return err
	}
	canvas, err := newCanvas(format, page.size, f.DPI, page.text)
	if err != nil {
		return err
	}
	page.draw(canvas)
	_, err = canvas.WriteTo(w)
	return err
}

// Add draws more plotters on every panel, over what is there.
func (f *Figure) Add(plotters ...plot.Plotter) {
	for _, p := range f.panels {
		if p != nil {
			p.plotters = append(p.plotters, plotters...)
		}
	}
}

// note adds a note, unless the figure has it already.
func (f *Figure) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.Notes, text) {
		f.Notes = append(f.Notes, text)
	}
}

// Grid returns one figure with the panels of all the given ones. The title of each becomes
// that of its first panel. Notes and legend entries that they share appear once. The
// clusters' weights are left out of the legend unless all the figures have the same.
func Grid(figures ...*Figure) (*Figure, error) {
	grid := new(Figure)
	for i, f := range figures {
		if f == nil || len(f.panels) == 0 {
			return nil, fmt.Errorf("figure %d of the grid is empty", i)
		}
		for j, p := range f.panels {
			if p == nil {
				continue
			}
			clone := *p
			clone.plotters = slices.Clone(p.plotters)
			if j == 0 && f.Title != "" {
				clone.title = f.Title
			}
			grid.panels = append(grid.panels, &clone)
		}
		if err := grid.legend.merge(f.legend); err != nil {
			return nil, fmt.Errorf("figure %d of the grid: %w", i, err)
		}
		for _, text := range f.Notes {
			grid.note("%s", text)
		}
	}
	if len(grid.panels) == 0 {
		return nil, errors.New("a grid needs at least one figure")
	}
	if slices.ContainsFunc(figures, func(f *Figure) bool { return !slices.Equal(f.legend.shares(), grid.legend.shares()) }) {
		for i := range grid.legend.entries {
			grid.legend.entries[i].share = ""
		}
	}
	return grid, nil
}
