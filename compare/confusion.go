package compare

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// A Confusion is a contingency table: the weight of the data that has label a in one
// labeling (the table's rows) and label b in another (its columns). Only occupied cells are
// stored. The zero Confusion is empty and ready for Add.
type Confusion struct {
	cells     tally[[2]int]
	selfPairs float64 // Σ w min(w, 1): the part of (Σ w)² that pairs a row with itself
}

// NewConfusion returns the table of two labelings of the same rows. Nil weights mean ones.
func NewConfusion(a, b []int, weights []float64) (*Confusion, error) {
	if len(a) != len(b) {
		return nil, fmt.Errorf("the labelings have %d and %d rows", len(a), len(b))
	}
	if weights != nil && len(weights) != len(a) {
		return nil, fmt.Errorf("%d weights were given for %d rows", len(weights), len(a))
	}
	c := new(Confusion)
	for i := range a {
		if err := c.Add(a[i], b[i], lists.Weight(weights, i)); err != nil {
			return nil, rows.Errorf("%v: %w", rows.Row(i), err)
		}
	}
	if c.Total() == 0 {
		return nil, errors.New("no rows to compare")
	}
	return c, nil
}

// Add counts one row with labels a and b. A weight counts as that many copies of the row.
func (c *Confusion) Add(a, b int, weight float64) error {
	if !(weight >= 0) || math.IsInf(weight, 1) {
		return fmt.Errorf("the weight is %v: it must be finite and not negative", weight)
	}
	if weight > 0 {
		c.cells.add([2]int{a, b}, weight)
		c.selfPairs += weight * min(weight, 1)
	}
	return nil
}

// At returns the weight of the rows with labels a and b.
func (c *Confusion) At(a, b int) float64 {
	if i, ok := c.cells.index[[2]int{a, b}]; ok {
		return c.cells.weights[i]
	}
	return 0
}

// Total returns the weight of all the rows.
func (c *Confusion) Total() float64 {
	return c.cells.sum(func(weight float64) float64 { return weight })
}

// Labels returns the labels that occur in each labeling, in ascending order.
func (c *Confusion) Labels() (a, b []int) {
	rows, columns := c.margins()
	return slices.Sorted(maps.Keys(rows.index)), slices.Sorted(maps.Keys(columns.index))
}

func (c *Confusion) margins() (rows, columns tally[int]) {
	for i, labels := range c.cells.keys {
		rows.add(labels[0], c.cells.weights[i])
		columns.add(labels[1], c.cells.weights[i])
	}
	return rows, columns
}

// String returns the table as text, under its integer labels.
func (c *Confusion) String() string { return c.Text(strconv.Itoa, strconv.Itoa) }

// Text returns the table as aligned text, with the labels named by the given functions.
// Past 40 rows or columns, the rest are summed under "other".
func (c *Confusion) Text(nameA, nameB func(label int) string) string {
	a, b := c.Labels()
	rowNames, rowOf := confusionAxis(a, nameA)
	columnNames, columnOf := confusionAxis(b, nameB)
	shown := make([]float64, len(rowNames)*len(columnNames))
	for i, labels := range c.cells.keys {
		shown[rowOf(labels[0])*len(columnNames)+columnOf(labels[1])] += c.cells.weights[i]
	}

	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(w, "\t%s\t\n", strings.Join(columnNames, "\t"))
	for i, name := range rowNames {
		fmt.Fprintf(w, "%s\t", name)
		for _, weight := range shown[i*len(columnNames):][:len(columnNames)] {
			if weight == math.Round(weight) {
				fmt.Fprintf(w, "%.0f\t", weight)
			} else {
				fmt.Fprintf(w, "%.6g\t", weight)
			}
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // a strings.Builder cannot fail
	return text.String()
}

// confusionAxis returns the headings for sorted labels, and the heading that each falls under.
func confusionAxis(labels []int, name func(int) string) (headings []string, place func(label int) int) {
	const most = 40
	listed := labels[:min(len(labels), most)]
	for _, label := range listed {
		quoted := strconv.QuoteToGraphic(name(label)) // a tab or newline would break the layout
		headings = append(headings, quoted[1:len(quoted)-1])
	}
	if len(labels) > most {
		headings = append(headings, "other")
	}
	return headings, func(label int) int {
		i, _ := slices.BinarySearch(listed, label)
		return i
	}
}

// A tally sums weights by key. It keeps the keys in order of arrival, so that sums over it
// have the same bits on every run.
type tally[K comparable] struct {
	index   map[K]int
	keys    []K
	weights []float64
}

func (t *tally[K]) add(key K, weight float64) {
	i, ok := t.index[key]
	if !ok {
		if t.index == nil {
			t.index = map[K]int{}
		}
		i = len(t.keys)
		t.index[key], t.keys, t.weights = i, append(t.keys, key), append(t.weights, 0)
	}
	t.weights[i] += weight
}

func (t *tally[K]) sum(f func(weight float64) float64) (sum float64) {
	for _, weight := range t.weights {
		sum += f(weight)
	}
	return sum
}
