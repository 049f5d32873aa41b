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
	case !v.Kind.hasX() || len(v.Metrics) != 1:
		return errors.New("published needs a view with an axis and one metric")
	}
	for _, tick := range sortedKeys(v.Published.Values) {
		if value := v.Published.Values[tick]; math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("the published value at %s is %g", tick, value)
		}
	}
	return nil
}

// published returns the view's published value at each tick, with NaN where there is none.
func (l *layout) published() []float64 {
	return collect(l.ticks, func(tick string) float64 {
		if value, ok := l.view.Published.Values[tick]; ok {
			return value
		}
		return math.NaN()
	})
}

// publishedSeries draws them after the methods.
func (l *layout) publishedSeries() figure.Series {
	s := figure.Series{Name: l.view.Published.Source, Style: len(l.methods) + 1}
	for tick, value := range l.published() {
		if !math.IsNaN(value) {
			s.X, s.Y = append(s.X, l.position(tick, len(l.series))), append(s.Y, value)
		}
	}
	return s
}

// besidePublished sets the estimates beside the published values, in a table and in a sentence.
func (l *layout) besidePublished(m *Metric) (document.Table, string) {
	p, theirs := l.view.Published, l.published()
	t := document.Table{Caption: "Beside the values published in " + p.Source + ".", Header: []string{l.view.XLabel, "Published"}, Labels: 1}
	for i, tick := range l.ticks {
		t.Rows = append(t.Rows, textRow(tick, m.format(theirs[i])))
	}
	var gaps []string
	for _, panel := range l.panels {
		for _, series := range l.measured(m) {
			t.Header = append(t.Header, sentences(series.label, l.titleOf(panel)))
			widest, at := 0.0, -1
			for i, tick := range l.ticks {
				ours := l.result(m, setting{panel, tick}, series).Value
				t.Rows[i] = append(t.Rows[i], document.Cell{Text: m.format(ours)})
				if gap := ours - theirs[i]; !math.IsNaN(gap) && (at < 0 || math.Abs(gap) > math.Abs(widest)) {
					widest, at = gap, i
				}
			}
			if at >= 0 {
				gaps = append(gaps, fmt.Sprintf("%s for %s (at %s)", rounded(widest), last(t.Header), l.ticks[at]))
			}
		}
	}
	if len(gaps) == 0 {
		return t, "No value is at a place for which " + p.Source + " has one."
	}
	text := "The largest difference from " + p.Source + " is " + list(gaps) + "."
	if missing := slices.DeleteFunc(sortedKeys(p.Values), func(tick string) bool { return slices.Contains(l.ticks, tick) }); len(missing) > 0 {
		text += " Not on the axis: " + list(missing) + "."
	}
	return t, text
}
