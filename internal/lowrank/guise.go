package lowrank

import (
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/sample"
)

// glanceRows show the shape of a typical column, and whether rows differ in scale.
const glanceRows = 300

// A guise is a form of the sample in which its clusters are sought. It is only for the start: the
// model is of the rows as they are.
type guise struct {
	*sample.Rows
	changed  bool // its values are not the sample's
	onSphere bool // where even one cluster is curved, and looks like several
}

// guises yields them, the likeliest to show clusters first.
func guises(some *sample.Rows) iter.Seq[guise] {
	return func(yield func(guise) bool) {
		chosen := sample.Stratified(some.Len(), glanceRows, 0)
		g := guise{Rows: new(*some), changed: areAmounts(some, chosen)}
		g.Weights = trimmed(some.Weights) // or copies of one row, such as a blank, would set the prior's scale
		if g.changed {
			g.X = logarithms(some)
		}
		if yield(g) && HeavyTailed(g.Rows, chosen) {
			yield(guise{directions(g.Rows), true, true})
		}
	}
}

// tailOf describes the heights h of some values of column j above the least of them. Their skew,
// E[h³] E[h] / E[h²]², does not depend on how many are at the least. Their unit is the median of the
// log-normal with those moments.
func tailOf(some *sample.Rows, chosen []int, j int) (least, unit, skew float64) {
	least = math.Inf(1)
	for _, i := range chosen {
		if x := some.X[i*some.D+j]; x < least {
			least = x
		}
	}
	var sum, squares, cubes float64
	for _, i := range chosen {
		if h := some.X[i*some.D+j] - least; h > 0 {
			sum, squares, cubes = sum+h, squares+h*h, cubes+h*h*h
		}
	}
	skew = cubes / squares * sum / squares
	return least, squares / sum / math.Pow(skew, 1.5), skew
}

// areAmounts reports whether most columns have a longer tail than an exponential's, as counts of words
// or of genes do. Their largest values would drown the rest.
func areAmounts(some *sample.Rows, chosen []int) bool {
	const exponential, columns = 1.5, 32
	lead := 0
	for _, j := range sample.Stratified(some.D, columns, 0) {
		if _, _, skew := tailOf(some, chosen, j); skew > exponential {
			lead++
		} else if skew > 0 {
			lead--
		}
	}
	return lead > 0
}

// logarithms returns log(1 + h/unit) for the height h of each value.
func logarithms(some *sample.Rows) []float64 {
	logs, all := slices.Clone(some.X), lists.UpTo(some.Len())
	for j := range some.D {
		least, unit, _ := tailOf(some, all, j)
		for i := j; i < len(logs) && linalg.IsPositive(unit); i += some.D {
			logs[i] = math.Log1p((logs[i] - least) / unit)
		}
	}
	return logs
}

// directions returns the rows at unit length. Where each row has a scale of its own, as embeddings
// and counts do, clusters are rays, which meet at zero with no valley between them.
func directions(some *sample.Rows) *sample.Rows {
	unit, filled := *some, some.Filled(make([]float64, some.D))
	unit.X = slices.Clone(some.X)
	for i := range some.Len() {
		if length := floats.Norm(filled.Row(i), 2); linalg.IsPositive(1 / length) {
			floats.Scale(1/length, unit.Row(i))
		}
	}
	return &unit
}
