package figure

import (
	"cmp"
	"context"
	"errors"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

const (
	entryHeight = 12
	sampleWidth = 22
	entryGap    = 20 // enough for a viewer that puts a wider font in place of ours
)

// An entry is one line of a legend. Its sample has whichever of the styles are set.
type entry struct {
	name  string
	share string // of a component, if all the panels agree on it
	line  draw.LineStyle
	glyph draw.GlyphStyle
	fill  color.Color
}

// color returns the colour of the sample, which its line and its marker share.
func (e entry) color() color.Color { return cmp.Or(e.line.Color, e.glyph.Color, e.fill) }

func (e entry) label() string {
	if e.share == "" {
		return shorten(e.name, 60)
	}
	return e.name + " (" + e.share + ")"
}

// A legend is a list of entries, or a colour scale.
type legend struct {
	entries []entry
	scale   *colorScale
}

// add appends the entries that have a name which is new.
func (l *legend) add(entries ...entry) {
	for _, e := range entries {
		if e.name != "" && l.find(e.name) < 0 {
			l.entries = append(l.entries, e)
		}
	}
}

func (l *legend) find(name string) int {
	return slices.IndexFunc(l.entries, func(e entry) bool { return e.name == name })
}

// merge adds another legend, unless one legend could not be true of both.
func (l *legend) merge(other legend) error {
	next := len(l.entries) // a new entry follows the one that it follows in its own legend
	for _, e := range other.entries {
		i := l.find(e.name)
		if i < 0 {
			i, l.entries = next, slices.Insert(l.entries, next, e)
		}
		ours := &l.entries[i]
		if ours.color() != e.color() {
			return errors.New("it gives " + e.name + " another colour: draw the panels with one call of Lines")
		}
		if ours.line.Color == nil { // one figure may draw it as markers, and another as a line
			ours.line = e.line
		}
		if ours.glyph.Color == nil {
			ours.glyph = e.glyph
		}
		next = i + 1
	}
	if l.scale == nil {
		l.scale = other.scale
	}
	if l.scale != nil && (len(l.entries) > 0 || other.scale != nil && *other.scale != *l.scale) {
		return errors.New("a heat map can share a legend only with others on the same scale")
	}
	return nil
}

// shares returns the entries that give a share, as they are written.
func (l legend) shares() (labels []string) {
	for _, e := range l.entries {
		if e.share != "" {
			labels = append(labels, e.label())
		}
	}
	return labels
}

// cell returns the width of the widest entry.
func (l legend) cell(t *typesetter) (width vg.Length) {
	for _, e := range l.entries {
		width = max(width, sampleWidth+4+t.style(tickSize).Width(e.label()))
	}
	return width
}

// columnsToFit returns how many columns keep the legend within the height of the panels if
// it is beside them, or else within their width.
func (l legend) columnsToFit(t *typesetter, panels vg.Point, beside bool) int {
	n := max(len(l.entries), 1)
	rows := int((panels.Y - margin) / entryHeight)
	if !beside {
		columns := max(int((panels.X+entryGap)/(l.cell(t)+entryGap)), 1)
		rows = (n + columns - 1) / columns
	}
	return (n + rows - 1) / rows
}

func (l legend) rows(columns int) int { return (len(l.entries) + columns - 1) / columns }

func (l legend) size(t *typesetter, columns int) vg.Point {
	if l.scale != nil {
		return l.scale.size(t)
	}
	return vg.Point{
		X: vg.Length(columns)*(l.cell(t)+entryGap) - entryGap,
		Y: vg.Length(l.rows(columns)) * entryHeight,
	}
}

func (l legend) draw(c draw.Canvas, t *typesetter, columns int) {
	if l.scale != nil {
		l.scale.draw(c, t)
		return
	}
	style, rows, step := t.style(tickSize), l.rows(columns), l.cell(t)+entryGap
	for i, e := range l.entries {
		x := c.Min.X + vg.Length(i/rows)*step
		y := c.Max.Y - (vg.Length(i%rows)+0.5)*entryHeight
		if e.fill != nil {
			c.SetColor(e.fill)
			c.Fill(rectangle(x+4, y-4, x+sampleWidth-4, y+4))
		}
		if e.line.Width > 0 {
			c.StrokeLine2(e.line, x, y, x+sampleWidth, y)
		}
		c.DrawGlyphNoClip(e.glyph, vg.Point{X: x + sampleWidth/2, Y: y})
		c.FillText(style, vg.Point{X: x + sampleWidth + 4, Y: y - 0.43*tickSize}, e.label())
	}
}

// mostListed is the number of components that a legend lists. More are numbered in place.
const mostListed = 12

// addClusters lists the clusters of m, and its noise, with their shares.
func (l *legend) addClusters(m *mixture.Mixture, data Data, shares []float64, sample func(k int) entry) {
	for k, share := range shares {
		if k == m.Len() {
			k = mixture.NoiseCluster
		} else if m.Len() > mostListed {
			continue
		}
		e := sample(k)
		e.name, e.share = data.cluster(k), percent(share)
		l.add(e)
	}
}

// notableShift is the difference between a share of the rows and a weight that a reader would wonder at.
const notableShift = 0.05

// sharesOf returns the share of the rows that each cluster has, with any noise last, and the
// cluster of each row. Without rows, the shares are the mixture's weights.
func (f *Figure) sharesOf(ctx context.Context, m *mixture.Mixture, data Data) (shares []float64, clusters []int, _ error) {
	weights := m.Weights()
	if noise, ok := m.Noise(); ok {
		weights = append(weights, noise.Weight)
	}
	if data.rows() == 0 || data.Weights != nil && floats.Sum(data.Weights) == 0 {
		return weights, nil, nil
	}
	prediction, err := data.density(m).Predict(ctx, data.X)
	if err != nil {
		return nil, nil, err
	}
	shares = make([]float64, len(weights))
	for i, k := range prediction.Cluster {
		if k == mixture.NoiseCluster {
			k = m.Len()
		}
		shares[k] += lists.Weight(data.Weights, i)
	}
	if floats.Scale(1/floats.Sum(shares), shares); floats.Distance(shares, weights, math.Inf(1)) > notableShift && m.Len() <= mostListed {
		f.note("Percentages are shares of these rows, and differ from the model's weights.")
	}
	return shares, prediction.Cluster, nil
}
