package experiments

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/figure"
)

// posteriorExhibit shows a Posterior.
func (l *layout) posteriorExhibit() exhibit {
	e := exhibit{caption: "The first seed. A method that does not sample gives all its probability to one number."}
	var panels []figure.Panel
	for _, panel := range l.panels {
		p := figure.Panel{Title: l.titleOf(panel), X: figure.Axis{Label: "occupied clusters"}, Y: shareAxis("probability")}
		said := l.tally()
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
	e.figure, e.err = l.lines(panels)
	return e
}
