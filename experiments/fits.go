package experiments

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/figure"
)

// longTrace is the length past which iterations get a logarithmic axis.
const longTrace = 16

// traceExhibit shows a Trace.
func (l *layout) traceExhibit() exhibit {
	seeds := max(1, l.view.Seeds)
	e := exhibit{caption: "The first seed, after each iteration of the winning run."}
	if seeds > 1 {
		e.caption = fmt.Sprintf("A line for each of the first %d seeds, after each iteration of the winning run.", seeds)
	}
	var panels []figure.Panel
	var failures string
	for _, m := range l.metricsOf(l.view) {
		for _, panel := range l.panels {
			p := figure.Panel{Title: l.titleOf(panel), X: figure.Axis{Label: "iteration"}, Y: m.axis()}
			var ends []figure.Series // of the fits that failed, to go over the lines
			for _, series := range l.series {
				for replicate := range seeds {
					r := l.cellAt(panel.only, replicate, series.only)
					trace := r.Traces[m.Name]
					x := collect(indices(len(trace)), func(i int) float64 { return float64(i + 1) })
					p.Series = append(p.Series, figure.Series{Name: series.label, Style: l.look(series), X: x, Y: trace})
					p.X.Log = p.X.Log || len(trace) > longTrace
					if valued := known(trace); r.Error != "" && len(valued) > 0 {
						i := last(valued)
						ends = append(ends, figure.Series{Style: l.look(series), X: x[i : i+1], Y: trace[i : i+1], Unjoined: true})
						failures = "The line of a fit that failed ends in a marker."
					}
				}
			}
			p.Series = append(p.Series, ends...)
			panels = append(panels, p)
			if seeds == 1 && len(l.panels) == 1 {
				e.findings = append(e.findings, document.Finding{Topic: m.Label, Text: l.endings(m, panel)})
			}
		}
	}
	e.caption = sentences(e.caption, failures)
	if e.err = l.checkRoom(len(panels)); e.err == nil {
		e.figure, e.err = l.lines(panels)
	}
	return e
}

// endings says where the traces of the first seed end.
func (l *layout) endings(m *Metric, panel *group) string {
	var said tally
	for _, series := range l.series {
		r := l.cellAt(panel.only, 0, series.only)
		trace := slices.DeleteFunc(slices.Clone(r.Traces[m.Name]), math.IsNaN)
		switch {
		case len(trace) == 0:
			said.add("has no trace", series.label)
		case r.Error != "":
			said.add(fmt.Sprintf("is at %s when the fit fails, after %s,", m.format(last(trace)), plural(len(r.Traces[m.Name]), "iteration")), series.label)
		default:
			said.add("ends at "+m.format(last(trace)), series.label)
		}
	}
	return "It " + said.String() + "."
}

// posteriorExhibit shows a Posterior.
func (l *layout) posteriorExhibit() exhibit {
	e := exhibit{caption: "The first seed. A method that does not sample gives all its probability to one number."}
	var panels []figure.Panel
	for _, panel := range l.panels {
		p := figure.Panel{Title: l.titleOf(panel), X: figure.Axis{Label: "occupied clusters"}, Y: figure.Axis{Label: "probability", Min: -0.04, Max: 1.04}}
		var said tally
		for _, series := range l.series {
			posterior := l.cellAt(panel.only, 0, series.only).Posterior
			s := figure.Series{Name: series.label, Style: l.look(series)}
			for k, probability := range posterior {
				if probability > 0 {
					s.X, s.Y = append(s.X, float64(k)), append(s.Y, probability)
				}
			}
			if p.Series = append(p.Series, s); len(posterior) > 0 {
				said.add(fmt.Sprintf("%d (%s)", floats.MaxIdx(posterior), percent(floats.Max(posterior))), series.label)
			}
		}
		if panels = append(panels, p); len(said.claims) > 0 {
			e.findings = append(e.findings, document.Finding{Topic: panel.label, Text: "The most probable number is " + said.String() + "."})
		}
	}
	if e.err = l.checkRoom(len(panels)); e.err == nil {
		e.figure, e.err = l.lines(panels)
	}
	return e
}

var galleryCaptions = map[Kind]string{
	Weights:      "Each component's share of the rows after each iteration of the winning run, on the first seed.",
	Clusters:     "The fits of the first seed, without any component that wins no row.",
	Boundaries:   "The region in which each cluster is the most probable, on the first seed.",
	CoClustering: "The probability that two rows share a cluster, on the first seed. Rows are in the order of their true clusters, where those are known.",
}

// galleryExhibit shows a panel for each fit of the first seed.
func (l *layout) galleryExhibit(ctx context.Context) exhibit {
	e := exhibit{caption: galleryCaptions[l.view.Kind]}
	if e.err = l.checkRoom(len(l.panels) * len(l.series)); e.err != nil {
		return e
	}
	var figures []*figure.Figure
	for _, panel := range l.panels {
		for _, series := range l.series {
			title := series.label
			if len(l.panels) > 1 {
				title += " on " + panel.label
			}
			f, err := l.picture(ctx, cell{design: l.design, data: panel.only, method: series.only})
			if err != nil {
				e.findings = append(e.findings, document.Finding{Topic: title, Text: fmt.Sprintf("Not drawn: %v.", err)})
				continue
			}
			f.Title = title
			figures = append(figures, f)
		}
	}
	if l.view.Kind == Weights && len(figures) > 0 {
		e.findings = append(e.findings, document.Finding{Topic: "Weights", Text: l.byPanel(nil, l.finalWeights)})
	}
	if len(figures) > 0 {
		e.figure, e.err = figure.Grid(figures...)
	}
	return e
}

// finalWeights says how many components are left with some weight.
func (l *layout) finalWeights(_ *Metric, panel *group) string {
	var said tally
	for _, series := range l.series {
		if history := l.cellAt(panel.only, 0, series.only).Counts; len(history) > 0 {
			least := survivalShare * floats.Sum(last(history))
			kept := floats.Count(func(count float64) bool { return count >= least }, last(history))
			said.add(fmt.Sprintf("%d of %d after %s", kept, len(history[0]), plural(len(history), "iteration")), series.label)
		}
	}
	return fmt.Sprintf("the components that end with at least %s of the rows are %s.", percent(survivalShare), &said)
}

func (l *layout) picture(ctx context.Context, c cell) (*figure.Figure, error) {
	r := c.record()
	switch {
	case l.view.Kind == Weights && len(r.Counts) > 0:
		return figure.Weights(collect(r.Counts, func(counts numbers) []float64 { return counts }))
	case r.Error != "":
		return nil, errors.New(r.Error)
	case l.view.Kind == Weights:
		return nil, errors.New("the method reported no iterations")
	case l.view.Kind != CoClustering && r.Model == nil:
		return nil, errors.New("the method gave no mixture")
	}
	sample, err := c.sample(ctx)
	if err != nil {
		return nil, err
	}
	if paired := sample.pairedRows(); l.view.Kind == CoClustering {
		return figure.CoClustering(mat.NewDense(len(paired), len(paired), r.CoClustering), pick(sample.Labels, paired))
	}
	m, err := r.Model.mixture()
	if err != nil {
		return nil, err
	}
	data := figure.Data{X: sample.X, Names: sample.Columns, Weights: sample.Weights}
	switch {
	case l.view.Kind == Boundaries:
		return figure.Boundaries(ctx, m, data, 0, 1)
	case m.Dim() > 2:
		return figure.PrincipalComponents(ctx, m, data)
	}
	return figure.Model(ctx, m, data)
}
