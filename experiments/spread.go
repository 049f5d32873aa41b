package experiments

import (
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/experiments/internal/interval"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/lists"
)

// nearBest returns how far below the best value a seed still counts as having reached it.
func (m *Metric) nearBest() float64 {
	if m.total {
		return 0.5
	}
	return 0.01
}

// spreadExhibit shows a Spread.
func (l *layout) spreadExhibit() exhibit {
	e := exhibit{caption: fmt.Sprintf("Each method's %d seeds, from its best to its worst, by how far they end from the best value that any method found.", l.Seeds)}
	var panels []figure.Panel
	for _, m := range l.metricsOf(l.view) {
		finding, nearBest := document.Finding{Topic: m.Label}, m.nearBest()
		t := document.Table{Caption: m.Label + ": the shortfall from the best value found.", Labels: 2,
			Header: []string{"Data", "Method", fmt.Sprintf("Within %g", nearBest), "Median", "Worst", "No value"}}
		var shares []figure.Estimate // on the first data set
		for _, panel := range l.panels {
			p := figure.Panel{Title: l.titleOf(panel), X: figure.Axis{Label: "share of seeds"}, Y: figure.Axis{Label: m.Label + " short of the best"}}
			said := l.tally()
			for i, gaps := range l.shortfalls(m, panel.only) {
				share := func(i int) float64 { return float64(i) / float64(l.Seeds) }
				reached, _ := slices.BinarySearch(gaps, nearBest)
				label, worst := l.series[i].label, math.NaN()
				if len(gaps) > 0 {
					worst = last(gaps)
				}
				if panel == l.panels[0] {
					e := interval.Share(collect(lists.UpTo(l.Seeds), func(i int) float64 { return indicator(i < reached) }))
					shares = append(shares, figure.Estimate{Name: label, Value: e.Value, Low: e.Low, High: e.High, Style: l.look(l.series[i])})
				}
				said.add(percent(share(reached)), label)
				p.Series = append(p.Series, figure.Series{Name: label, Style: l.look(l.series[i]), X: collect(lists.UpTo(len(gaps) + 1)[1:], share), Y: gaps})
				t.Rows = append(t.Rows, textRow(panel.label, label, percent(share(reached)),
					rounded(statistics[Median](gaps).Value), rounded(worst), fmt.Sprint(l.Seeds-len(gaps))))
			}
			panels = append(panels, p)
			finding.Text = sentences(finding.Text, fmt.Sprintf("On %s, the share of seeds within %g of the best is %s.", panel.label, nearBest, &said))
		}
		e.findings, e.tables = append(e.findings, finding), append(e.tables, namedTable{m.Name, t})
		e.headlines = append(e.headlines, headline{m, finding.Text, func() (*figure.Figure, error) {
			return estimatesFigure(shareAxis("Seeds that reach the best on "+l.panels[0].label), shares)
		}})
	}
	e.figure, e.err = l.lines(panels)
	return e
}

// shortfalls returns for each series, in ascending order, how far its seeds fall short of the
// best value that any method found on the same rows, to a fiftieth of nearBest.
func (l *layout) shortfalls(m *Metric, data int) [][]float64 {
	merits := collect(l.series, func(series *group) []float64 { return collect(l.values(data, series.only, m.Name), m.merit) })
	best := map[string]float64{} // by the hash of the rows
	for _, values := range merits {
		for replicate, merit := range values {
			hash := l.drawAt(data, replicate).Hash
			if top, seen := best[hash]; !seen || merit > top {
				best[hash] = merit
			}
		}
	}
	steps := math.Round(50 / m.nearBest())
	return collect(merits, func(values []float64) (gaps []float64) {
		for replicate, merit := range values {
			if !math.IsInf(merit, 0) {
				gaps = append(gaps, math.Round(steps*(best[l.drawAt(data, replicate).Hash]-merit))/steps)
			}
		}
		slices.Sort(gaps)
		return gaps
	})
}
