package experiments

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gmm/gmm/experiments/internal/document"
)

func (d *design) checkBest() error {
	for _, m := range d.Methods {
		i := slices.Index(d.metricNames(), m.Best)
		switch {
		case m.Best == "":
		case i < 0:
			return fmt.Errorf("method %q: best: %w", m.Name, unknown("metric", m.Best, d.metricNames()))
		case d.Metrics[i].Better == "" || len(m.Grid) == 0:
			return fmt.Errorf("method %q: best needs a grid, and a metric with a better end", m.Name)
		}
	}
	return nil
}

// atBest returns the design as the report shows it. A method with Best is one variant there,
// whose cells on each data set are those of its best point.
func (d *design) atBest() *design {
	shown := *d
	shown.methods, shown.cells = nil, nil
	var points [][]int // the variants behind each that is shown
	for i, v := range d.methods {
		if v.Best == "" || v.index == 0 {
			if v.Best != "" {
				v.variant = variant{name: v.name}
			}
			shown.methods, points = append(shown.methods, v), append(points, nil)
		}
		points[len(points)-1] = append(last(points), i)
	}
	if !slices.ContainsFunc(d.Methods, func(m Method) bool { return m.Best != "" }) {
		return d
	}
	for data := range d.data {
		chosen := collect(points, func(candidates []int) int { return d.bestOf(data, candidates) })
		for replicate := range d.Seeds {
			for _, method := range chosen {
				shown.cells = append(shown.cells, *d.cellAt(data, replicate, method))
			}
		}
		for _, method := range chosen {
			if v := d.methods[method]; v.Best != "" {
				shown.choices = append(shown.choices, textRow(d.data[data].label(""), v.label("")))
			}
		}
	}
	return &shown
}

// bestOf returns the variant of a method that fails least often on a data set, and then scores best.
func (d *design) bestOf(data int, candidates []int) int {
	if len(candidates) == 1 {
		return candidates[0]
	}
	m := d.metric(d.methods[candidates[0]].Best)
	return slices.MaxFunc(candidates, func(a, b int) int {
		ofA, ofB := m.estimate(d.values(data, a, m.Name)), m.estimate(d.values(data, b, m.Name))
		return cmp.Or(ofA.N-ofB.N, cmp.Compare(m.merit(ofA.Value), m.merit(ofB.Value)))
	})
}

func (d *design) choicesTable() document.Table {
	return document.Table{Caption: "The best point of each grid, chosen on the same seeds as are shown.", Header: []string{"Data", "Method"}, Labels: 2, Rows: d.choices}
}
