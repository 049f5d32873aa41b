package experiments

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/experiments/internal/interval"
	"github.com/gmm/gmm/experiments/internal/paired"
	"github.com/gmm/gmm/internal/lists"
)

// MaxComparisons is the most that a report makes. An experiment that would pass it gets none,
// and a note.
const MaxComparisons = 1_000_000

// A comparison is one metric of a method less that of a rival, seed by seed, on one data set.
type comparison struct {
	paired.Difference
	adjusted float64 // P, by Holm's method over the whole report

	data, method, rival int
	metric              *Metric
	failures            bool // some fit that failed counts as a loss
	visible             bool // the two estimates differ in the digits shown
}

// outcome is 1 if the method beats its rival, -1 if it is beaten, and otherwise 0.
func (c *comparison) outcome() int {
	if c.metric.Better == "" || !(c.adjusted < paired.Level) || !c.visible && !c.failures {
		return 0
	}
	return int(c.metric.merit(float64(c.Side)))
}

// compareAll makes the comparisons of all the designs, which are one family for Holm's method.
func compareAll(designs []*design) {
	var all []*comparison
	for _, d := range designs {
		methods, rivals := d.sides()
		if float64(len(methods))*float64(len(rivals))*float64(len(d.data)*len(d.Metrics)) > float64(MaxComparisons-len(all)) {
			d.notes = append(d.notes, fmt.Sprintf("the methods of experiment %s are not compared, since that would pass the limit of %d comparisons; "+
				"give it a baseline or a focus", d.Name, MaxComparisons))
			continue
		}
		d.compare(methods, rivals)
		all = append(all, d.comparisons...)
	}
	for i, p := range paired.Holm(collect(all, func(c *comparison) float64 { return c.P })) {
		all[i].adjusted = p
	}
}

func (d *design) hasFocus() bool {
	return slices.ContainsFunc(d.Methods, func(m Method) bool { return m.Focus }) &&
		slices.ContainsFunc(d.Methods, func(m Method) bool { return !m.Focus })
}

// sides returns the variants that are compared: those in focus with the rest, or else the rest
// with the baseline, or else all with all.
func (d *design) sides() (methods, rivals []int) {
	switch {
	case d.hasFocus():
		return lists.Partition(len(d.methods), func(i int) bool { return d.methods[i].Focus })
	case d.Baseline != "":
		return lists.Partition(len(d.methods), func(i int) bool { return d.methods[i].name != d.Baseline })
	}
	return lists.UpTo(len(d.methods)), lists.UpTo(len(d.methods))
}

func (d *design) compare(methods, rivals []int) {
	var pairs [][2]int
	allWithAll := slices.Equal(methods, rivals)
	for _, a := range methods {
		for _, b := range rivals {
			if (!allWithAll || a < b) && d.methods[a].meets(d.methods[b].variant) {
				pairs = append(pairs, [2]int{a, b})
			}
		}
	}
	for i := range d.Metrics {
		for data := range d.data {
			for _, pair := range pairs {
				if c := d.comparison(&d.Metrics[i], data, pair[0], pair[1]); c != nil {
					d.comparisons = append(d.comparisons, c)
				}
			}
		}
	}
}

// meets reports whether two variants are compared. Two methods with a parameter in both their
// grids meet only at the same value of it.
func (v variant) meets(other variant) bool {
	theirs := other.point()
	for key, value := range v.point() {
		if their, shared := theirs[key]; shared && v.name != other.name && show(their) != show(value) {
			return false
		}
	}
	return true
}

var differences = map[Statistic]func([]float64) paired.Difference{Mean: paired.Mean, Share: paired.Share, Median: paired.Median}

// comparison returns nil if there is nothing to compare, as where the metric applies to only one.
func (d *design) comparison(m *Metric, data, method, rival int) *comparison {
	c := &comparison{data: data, method: method, rival: rival, metric: m}
	ours, theirs := d.values(data, method, m.Name), d.values(data, rival, m.Name)
	c.visible = m.format(m.estimate(ours).Value) != m.format(m.estimate(theirs).Value)
	var gaps []float64
	for replicate := range d.Seeds {
		gap := ours[replicate] - theirs[replicate]
		failed := indicator(d.cellAt(data, replicate, method).Error != "") - indicator(d.cellAt(data, replicate, rival).Error != "")
		if m.Better != "" && failed != 0 && math.IsNaN(ours[replicate]) != math.IsNaN(theirs[replicate]) {
			gap, c.failures = m.merit(math.Inf(-int(failed))), true
		}
		if !math.IsNaN(gap) {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return nil
	}
	c.Difference = differences[m.Statistic](gaps)
	return c
}

// margin returns by how much the winner is better.
func (c *comparison) margin() interval.Estimate {
	if e := c.Estimate; c.Side < 0 {
		return interval.Estimate{Value: -e.Value, Low: -e.High, High: -e.Low, N: e.N}
	}
	return c.Estimate
}

// widest returns the comparison with the largest margin. One that has no size comes last.
func widest(all []*comparison) *comparison {
	return slices.MaxFunc(all, func(a, b *comparison) int { return cmp.Compare(a.margin().Value, b.margin().Value) })
}

// gapCell shows a difference. That of two shares is in percentage points.
func (m *Metric) gapCell(e interval.Estimate) document.Cell {
	format, unit := rounded, ""
	if m.Statistic == Share {
		format, unit = func(x float64) string { return rounded(math.Round(100 * x)) }, " points"
	}
	if e.N == 0 {
		return document.Cell{Text: "failed fits"}
	}
	return document.Cell{Text: format(e.Value) + unit, Interval: bracketed(e, format)}
}

// where names a comparison's data set, unless it is the only one.
func (d *design) where(c *comparison) string {
	if len(d.data) == 1 {
		return ""
	}
	label := d.data[c.data].label("")
	if len(d.Data) == 1 {
		label = strings.TrimPrefix(label, d.Data[0].Name+", ")
	}
	return " on " + label
}

// tell words a comparison that has a winner.
func (d *design) tell(c *comparison) string {
	winner, loser := d.methods[c.method].label(""), d.methods[c.rival].label("")
	if c.outcome() < 0 {
		winner, loser = loser, winner
	}
	size := c.metric.gapCell(c.margin())
	by := "by " + sentences(size.Text, size.Interval)
	if c.failures && c.N > 0 {
		by = "counting failed fits, and without them " + by + ","
	}
	return strings.TrimSuffix(fmt.Sprintf("%s beats %s %s%s", list([]string{winner}), list([]string{loser}), by, d.where(c)), ",")
}

// verdict says which of the view's differences in a metric are beyond chance.
func (l *layout) verdict(m *Metric) string {
	data, methods := setOf(l.view.Data), setOf(l.view.Methods)
	byOutcome, tested := map[int][]*comparison{}, 0
	for _, c := range l.comparisons {
		if c.metric == m && !math.IsNaN(c.P) && data[l.data[c.data].name] && methods[l.methods[c.method].name] && methods[l.methods[c.rival].name] {
			byOutcome[c.outcome()], tested = append(byOutcome[c.outcome()], c), tested+1
		}
	}
	wins, losses := byOutcome[1], byOutcome[-1]
	all := slices.Concat(wins, losses)
	switch {
	case tested == 0:
		return ""
	case len(all) == 0 && len(l.settings()) > 1:
		return "In no one setting is a difference beyond chance."
	case len(all) == 0:
		return "No difference is beyond chance."
	case tested == 1:
		return "Beyond chance, " + l.tell(all[0]) + "."
	case !l.hasFocus():
		return fmt.Sprintf("Of %d comparisons, %d beyond chance. Widest: %s.", tested, len(all), l.tell(widest(all)))
	}
	text := fmt.Sprintf("Of %d comparisons, those in focus win %d and lose %d.", tested, len(wins), len(losses))
	if len(losses) > 0 {
		return text + " Widest loss: " + l.tell(widest(losses)) + "."
	}
	return text + " Widest win: " + l.tell(widest(wins)) + "."
}

func (d *design) comparisonsTable() document.Table {
	t := document.Table{
		Caption: "Paired differences, method less rival, with 95% intervals. Holm's adjustment is over the whole report. Bold is beyond chance.",
		Header:  []string{"Metric", "Data", "Method", "Rival", "Difference", "p", "Adjusted p"}, Labels: 4,
	}
	for _, c := range d.comparisons {
		size := c.metric.gapCell(c.Estimate)
		size.Best = c.outcome() != 0
		row := textRow(c.metric.Label, d.data[c.data].label(""), d.methods[c.method].label(""), d.methods[c.rival].label(""))
		t.Rows = append(t.Rows, slices.Concat(row, []document.Cell{size}, textRow(rounded(c.P), rounded(c.adjusted))))
	}
	return t
}
