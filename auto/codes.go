package auto

import (
	"context"
	"math"
	"slices"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
)

const (
	// mostCodes is the most whole numbers that a column may hold and still be taken for codes. From
	// five on it may be a scale of ratings, whose order a category would lose.
	mostCodes = 4

	// Two flags are dummies of one variable if no row has both, where chance would give this many.
	dummyRows = 5
)

// isCoded reports whether a column's levels are a few whole numbers.
func isCoded(levels []level) bool {
	return len(levels) >= 2 && len(levels) <= mostCodes && !slices.ContainsFunc(levels, func(l level) bool { return l.value != math.Round(l.value) })
}

// takeCodes makes categories of the numeric columns that hold the given codes, if those and the
// declared categories outnumber the other columns. Beside more measurements, a few flags should not
// decide the clusters, and the rounding term sees to that.
func (v *survey) takeCodes(ctx context.Context, data *pass.Data, codes strangers, threads int) error {
	for j := 1; j < len(codes); j++ {
		// A latent class for each dummy would explain why they exclude each other.
		if v.levels[j-1] == 2 && v.levels[j] == 2 && exclusive(v.rows, j-1, j) {
			codes[j-1], codes[j] = nil, nil
		}
	}
	lead := 0
	for j, values := range codes {
		if values != nil || v.declared[j].IsCategorical() {
			lead++
		} else if !v.ranges[j].Constant() {
			lead--
		}
	}
	if lead <= 0 {
		return nil
	}
	others, err := engine.Sum(ctx, data, codes, threads) // the sample may have missed a rare value
	for j, weight := range others {
		if codes[j] != nil && weight == 0 {
			v.found[j].Values = codes[j]
		}
	}
	return err
}

// exclusive reports whether two columns are never 1 together, though chance would have them so.
func exclusive(some *sample.Rows, a, b int) bool {
	var inA, inB float64
	for i := range some.Len() {
		row := some.Row(i)
		if row[a] == 1 && row[b] == 1 {
			return false
		}
		inA, inB = inA+float64(lists.OneIf(row[a] == 1)), inB+float64(lists.OneIf(row[b] == 1))
	}
	return inA*inB >= dummyRows*float64(some.Len())
}

// strangers has the codes of each column, or nil. It sums the weight of the values that are none of them.
type strangers [][]float64

func (s strangers) Size() int { return len(s) }

func (s strangers) Add(sums []float64, k int, t *family.Tile) {
	for j, codes := range s {
		for i, value := range t.Column(j) {
			if codes != nil && !math.IsNaN(value) && !slices.Contains(codes, value) {
				sums[j] += t.Line(k)[i]
			}
		}
	}
}
