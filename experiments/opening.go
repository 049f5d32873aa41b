package experiments

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/experiments/internal/interval"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
)

// A headline is a finding that may open the report.
type headline struct {
	metric *Metric
	text   string
	glance func() (*figure.Figure, error) // a small figure of it; nil means the view's own
}

// headlineOf returns what a view adds to the opening: its Headline or, in a study that has none,
// the first finding of each experiment.
func (d *design) headlineOf(exhibits []exhibit, view int) (headline, bool) {
	all := exhibits[view].headlines
	i := slices.IndexFunc(all, func(h headline) bool { return h.metric.Name == d.Views[view].Headline })
	chosen := slices.ContainsFunc(d.study.Experiments, func(e Experiment) bool {
		return slices.ContainsFunc(e.Views, func(v View) bool { return v.Headline != "" })
	})
	if !chosen && view == slices.IndexFunc(exhibits, func(e exhibit) bool { return len(e.headlines) > 0 }) {
		i = 0
	}
	if i < 0 {
		return headline{}, false
	}
	return all[i], true
}

// open adds a headline to its study's card. The first also gives the card its figure.
func (r *reporter) open(card *document.Card, d *design, h headline, from document.Exhibit) {
	text := h.metric.Label + ". " + h.text
	if h.metric.needsBaseline() {
		text += " The baseline is " + d.Baseline + "."
	}
	if card.Answers = append(card.Answers, text); len(card.Answers) > 1 {
		return
	}
	if card.Figure = from.Figure; h.glance == nil {
		return
	}
	var small exhibit
	small.figure, small.err = h.glance()
	if small.encode(); small.err == nil {
		card.Figure = r.save(small, d.study.Name)
	}
}

// The size of the figure on a card, at which its type is still legible four to a screen.
const (
	glanceWidth  = 3.2 * vg.Inch
	glanceHeight = 1.9 * vg.Inch
)

// glance draws a metric for a card: the curves of a Trend's first panel, or else each method
// over all the view's settings.
func (l *layout) glance(m *Metric) (*figure.Figure, error) {
	if err := l.checkRoom(1); err != nil {
		return nil, err
	}
	if l.view.Kind != Summary || l.view.Published.Source != "" {
		f, err := figure.Lines(l.summaryPanel(m, l.panels[0]))
		if err == nil {
			f.PanelWidth, f.PanelHeight = 0.75*glanceWidth, glanceHeight
		}
		return f, err
	}
	settings, axis := l.settings(), m.axis()
	if len(settings) > 1 {
		axis.Label += ", over " + english.Count(len(settings), "setting")
	}
	return estimatesFigure(axis, collect(l.measured(m), func(series *group) figure.Estimate {
		e := m.pooled(collect(settings, func(s setting) []float64 { return l.result(m, s, series).values }))
		return figure.Estimate{Name: series.label, Value: e.Value, Low: e.Low, High: e.High, Style: l.look(series)}
	}))
}

func estimatesFigure(axis figure.Axis, estimates []figure.Estimate) (*figure.Figure, error) {
	f, err := figure.Estimates(axis, estimates)
	if err == nil {
		f.PanelWidth, f.PanelHeight = glanceWidth, max(f.PanelHeight, glanceHeight)
	}
	return f, err
}

// pooled estimates a metric over several settings, given its value at each seed in each. Settings
// share their random numbers, so each seed is first reduced to one value.
func (m *Metric) pooled(settings [][]float64) interval.Estimate {
	settings = slices.DeleteFunc(settings, func(values []float64) bool { return values == nil })
	if len(settings) <= 1 {
		return m.estimate(slices.Concat(settings...))
	}
	over := *m
	if m.Statistic == Share {
		over.Statistic, over.within = Mean, zeroToOne
	}
	return over.estimate(collect(lists.UpTo(len(settings[0])), func(replicate int) float64 {
		return over.estimate(collect(settings, func(values []float64) float64 { return values[replicate] })).Value
	}))
}

// card returns a study's part of the opening, with nothing yet in answer.
func (s *Study) card() document.Card {
	question := cmp.Or(s.Question, s.Title)
	if question == "" && len(s.Experiments) == 1 {
		question = s.Experiments[0].Title
	}
	return document.Card{ID: s.Name, Question: cmp.Or(question, "Main findings")}
}
