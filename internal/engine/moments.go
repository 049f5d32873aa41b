package engine

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// Counts returns the count of each of the moments.
func Counts(moments []rows.Moments) []float64 { return CountsTo(nil, moments) }

// CountsTo is Counts into dst, if that has the capacity.
func CountsTo(dst []float64, moments []rows.Moments) []float64 {
	dst = lists.Resize(dst, len(moments))
	for k := range moments {
		dst[k] = moments[k].Count
	}
	return dst
}

// totalCount returns the sum of the counts.
func totalCount(moments []rows.Moments) float64 { return floats.Sum(Counts(moments)) }

func sortedCounts(moments []rows.Moments) []float64 {
	counts := Counts(moments)
	slices.Sort(counts)
	return counts
}

// Pool returns moments with the total count and the total scatter of the groups, each about
// its own mean: all that a shared covariance needs of them.
func Pool(groups []rows.Moments) rows.Moments {
	pooled := groups[0].Scale(1)
	for _, m := range groups[1:] {
		pooled.Add(rows.Moments{Count: m.Count, Mean: pooled.Mean, Scatter: m.Scatter}, 1)
	}
	return pooled
}

// rescale returns the moments with their weights scaled to the given total.
func rescale(moments []rows.Moments, total float64) []rows.Moments {
	factor := total / totalCount(moments)
	scaled := make([]rows.Moments, len(moments))
	for k, m := range moments {
		scaled[k] = m.Scale(factor)
	}
	return scaled
}
