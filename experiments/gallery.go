package experiments

import (
	"context"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
)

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
	said := l.tally()
	for _, series := range l.series {
		if history := l.cellAt(panel.only, 0, series.only).Counts; len(history) > 0 {
			least := survivalShare * floats.Sum(last(history))
			kept := floats.Count(func(count float64) bool { return count >= least }, last(history))
			said.add(fmt.Sprintf("%d of %d after %s", kept, len(history[0]), english.Count(len(history), "iteration")), series.label)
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
		return figure.CoClustering(mat.NewDense(len(paired), len(paired), r.CoClustering), lists.Pick(sample.Labels, paired))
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
