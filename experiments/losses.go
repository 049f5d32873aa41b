package experiments

import (
	"fmt"
	"math"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/internal/english"
)

// lossesChapter lists every loss of a method in focus, on any metric, shown in a view or not.
func lossesChapter(designs []*design) []document.Chapter {
	table := document.Table{
		Caption: "Every loss beyond chance.", Open: true, Labels: 5,
		Header: []string{"Experiment", "Metric", "Method", "Beaten by", "Widest loss", "Its size", "Settings lost"},
	}
	byOutcome, tested := map[int]int{}, 0
	for _, d := range designs {
		if !d.hasFocus() {
			continue
		}
		for _, c := range d.comparisons {
			if c.metric.Better != "" && !math.IsNaN(c.P) {
				byOutcome[c.outcome()]++
				tested++
			}
		}
		table.Rows = append(table.Rows, d.losses()...)
	}
	if tested == 0 {
		return nil
	}
	e := document.Exhibit{Findings: []document.Finding{{Topic: "Overall", Text: fmt.Sprintf(
		"In %s with a rival, a method in focus wins %d and loses %d. Any others are within chance, which does not make them ties.",
		english.Count(tested, "comparison"), byOutcome[1], byOutcome[-1])}}}
	if len(table.Rows) > 0 {
		e.Tables = []document.Table{table}
	}
	return []document.Chapter{{ID: "_losses", Title: "Where the methods in focus lose", Sections: []document.Section{{Exhibits: []document.Exhibit{e}}}}}
}

// losses returns a row for each metric on which a method is beaten. A setting is a data set with a
// point of the method's own grid, so it is lost once, however many rivals beat it there.
func (d *design) losses() (rows [][]document.Cell) {
	type subject struct {
		metric *Metric
		method string
	}
	var beaten []subject
	all, lost := map[subject][]*comparison{}, map[subject][]*comparison{}
	for _, c := range d.comparisons {
		of := subject{c.metric, d.methods[c.method].name}
		if all[of] = append(all[of], c); c.outcome() < 0 {
			beaten, lost[of] = append(beaten, of), append(lost[of], c)
		}
	}
	settings := func(some []*comparison) int {
		return len(firsts(collect(some, func(c *comparison) [2]int { return [2]int{c.data, c.method} })))
	}
	for _, of := range firsts(beaten) {
		worst, rivals := widest(lost[of]), firsts(collect(lost[of], func(c *comparison) string { return d.methods[c.rival].name }))
		row := textRow(d.id(), of.metric.Label, of.method, list(rivals), d.methods[worst.rival].label("")+d.where(worst))
		rows = append(rows, append(row, of.metric.gapCell(worst.margin()), document.Cell{Text: fmt.Sprintf("%d/%d", settings(lost[of]), settings(all[of]))}))
	}
	return rows
}
