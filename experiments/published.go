package experiments

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/figure"
)

func (v *View) checkPublished() error {
	switch p := v.Published; {
	case p.Source == "" && p.Values == nil:
		return nil
	case p.Source == "" || len(p.Values) == 0:
		return errors.New("published needs a source and values")
	case v.Kind != Posterior && (!v.Kind.hasX() || len(v.Metrics) != 1):
		return errors.New("published needs a posterior, or a view with an axis and one metric")
	}
	for _, tick := range sortedKeys(v.Published.Values) {
		if value := v.Published.Values[tick]; math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("the published value at %s is %g", tick, value)
		}
	}
	return nil
}

// A row is a series of values, one at each tick of an axis.
type row struct {
	label  string
	values []float64
}

// at returns the published values at the ticks, with NaN where there is none.
func (p Published) at(ticks []string) []float64 {
	return collect(ticks, func(tick string) float64 {
		if value, ok := p.Values[tick]; ok {
			return value
		}
		return math.NaN()
	})
}

// series returns the published values that have a tick, to be drawn at the ticks' positions.
func (p Published) series(ticks []string, position func(tick int) float64, style int) figure.Series {
	s := figure.Series{Name: p.Source, Style: style}
	for i, value := range p.at(ticks) {
		if !math.IsNaN(value) {
			s.X, s.Y = append(s.X, position(i)), append(s.Y, value)
		}
	}
	return s
}

// beside sets our rows beside the published one, in a table and in a sentence.
func (p Published) beside(axis string, ticks []string, ours []row, format func(float64) string) (document.Table, string) {
	t := document.Table{Caption: "Beside the values published in " + p.Source + ".", Header: []string{axis, "Published"}, Labels: 1}
	theirs := p.at(ticks)
	for i, tick := range ticks {
		t.Rows = append(t.Rows, textRow(tick, format(theirs[i])))
	}
	var gaps []string
	for _, r := range ours {
		t.Header = append(t.Header, r.label)
		widest := -1
		gap := func(i int) float64 { return r.values[i] - theirs[i] }
		for i, value := range r.values {
			t.Rows[i] = append(t.Rows[i], document.Cell{Text: format(value)})
			if !math.IsNaN(gap(i)) && (widest < 0 || math.Abs(gap(i)) > math.Abs(gap(widest))) {
				widest = i
			}
		}
		if widest >= 0 {
			gaps = append(gaps, fmt.Sprintf("%s for %s (at %s)", rounded(gap(widest)), r.label, ticks[widest]))
		}
	}
	if len(gaps) == 0 {
		return t, "No value is at a place for which " + p.Source + " has one."
	}
	text := "The largest difference from " + p.Source + " is " + list(gaps) + "."
	if missing := slices.DeleteFunc(sortedKeys(p.Values), func(tick string) bool { return slices.Contains(ticks, tick) }); len(missing) > 0 {
		text += " Not on the axis: " + list(missing) + "."
	}
	return t, text
}

// besidePublished sets the estimates of a view with an axis beside the published values.
func (l *layout) besidePublished(m *Metric) (document.Table, string) {
	var ours []row
	for _, panel := range l.panels {
		for _, series := range l.measured(m) {
			values := collect(l.ticks, func(tick string) float64 { return l.result(m, setting{panel, tick}, series).Value })
			ours = append(ours, row{sentences(series.label, l.titleOf(panel)), values})
		}
	}
	return l.view.Published.beside(l.view.XLabel, l.ticks, ours, m.format)
}
