package auto

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/sample"
)

// A component may hold just the rows that have a count of zero, or a value at a limit. That is a
// better density, but it is a cluster only if the other columns say so too.
const (
	// A component is stuck on a value that this share of its rows have, and free of it below the other.
	stuckShare = 0.75
	freeShare  = 0.5

	// alikeOverlap is the mean probability that a row of one of two equal Gaussians has of the other,
	// when they are two deviations apart. Any closer, and they have one mode.
	alikeOverlap = 0.22

	stuckRows = 256 // are enough to measure that
)

// A stop is a value in a column at which rows gather: zero, an end of the range, or a pile.
type stop struct {
	column int
	value  float64
}

// unstick returns a whole for each component, numbered from 0. A component is in the whole of another
// if it is stuck on just one stop that the other is free of, and without that column they are alike.
func (v *survey) unstick(ctx context.Context, c *candidate, some, encoded *sample.Rows) ([]int, error) {
	weights := c.fit.Common().Mixture.Weights()
	members := lists.Members(c.components, len(weights))
	stops := v.stops(c.space)
	shares := make([][]float64, len(members))
	for k := range members {
		shares[k] = sharesAt(stops, some, members[k])
	}

	wholes := lists.Groups(lists.UpTo(len(members)))
	for a := range members {
		partner, closest, hidden := -1, 0.0, map[int]*mat.Dense{}
		for b := range members {
			var only []int
			for t, s := range stops {
				if shares[a][t] >= stuckShare && shares[b][t] < freeShare {
					only = append(only, s.column)
				}
			}
			if len(only) != 1 || members[b] == nil {
				continue
			}
			if hidden[only[0]] == nil {
				hidden[only[0]] = new(mat.Dense)
				rows := c.space.without(only[0], encoded.Subset(members[a]).Thin(stuckRows, 0))
				if err := c.fit.Density().WithThreads(1).Responsibilities(ctx, hidden[only[0]], rows); err != nil {
					return nil, err
				}
			}
			// Of several that are alike, it joins the one that comes nearest to the stop.
			if alike := overlap(hidden[only[0]], a, b, weights); alike > alikeOverlap {
				if near := alike / (1e-300 + distanceIn(only[0], some, members[a], members[b])); near > closest {
					partner, closest = b, near
				}
			}
		}
		if partner >= 0 {
			wholes.Merge(partner, a)
		}
	}
	return lists.Compact(wholes), nil
}

// stops returns those of the numeric columns whose values repeat.
func (v *survey) stops(space Space) (stops []stop) {
	for j, column := range space.Encoding.Columns() {
		if column.IsCategorical() || v.cells[j] == 0 {
			continue
		}
		for _, value := range lists.Distinct(append([]float64{0, v.ranges[j].Min, v.ranges[j].Max}, column.Piles...)) {
			stops = append(stops, stop{j, value})
		}
	}
	return stops
}

// sharesAt returns the share of some rows' weight that is at each stop.
func sharesAt(stops []stop, some *sample.Rows, members []int) []float64 {
	shares, total := make([]float64, len(stops)), 0.0
	for _, i := range members {
		total += some.Weights[i]
	}
	for _, i := range members {
		row := some.Row(i)
		for t, s := range stops {
			if row[s.column] == s.value {
				shares[t] += some.Weights[i] / total
			}
		}
	}
	return shares
}

// without returns a copy of encoded rows in which all that comes from a column of the data is missing.
func (s Space) without(column int, encoded *sample.Rows) *mat.Dense {
	rows := mat.DenseCopyOf(matrixOf(encoded))
	for t, j := range s.Encoding.Sources() {
		for i := 0; j == column && i < encoded.Len(); i++ {
			rows.Set(i, t, math.NaN())
		}
	}
	return rows
}

// overlap returns the mean probability of component b rather than a, were their weights equal.
func overlap(shares *mat.Dense, a, b int, weights []float64) (mean float64) {
	n, _ := shares.Dims()
	for i := range n {
		if ofA, ofB := shares.At(i, a)/weights[a], shares.At(i, b)/weights[b]; ofB > 0 {
			mean += ofB / (ofA + ofB) / float64(n)
		}
	}
	return mean
}

// distanceIn returns how far apart the means of two sets of rows are in a column.
func distanceIn(column int, some *sample.Rows, a, b []int) float64 {
	mean := func(members []int) (mean float64) {
		count := 0.0
		for _, i := range members {
			if x := some.Row(i)[column]; !math.IsNaN(x) {
				count++
				mean += (x - mean) / count
			}
		}
		return mean
	}
	return math.Abs(mean(a) - mean(b))
}
