package profile

import (
	"context"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
)

const (
	// BulkRows are enough to place the quartiles of a column roughly.
	BulkRows = 256

	// reachInQuartiles is how many interquartile ranges from the median the bulk reaches. That is
	// past the tail of any measurement, and near enough to cost the others only a few digits.
	reachInQuartiles = 100
)

// Bulk returns the middle of some values, and how far from it they reach but for enormous outliers.
// It counts each value once, since a fill value such as 1e20 may be common. The reach is infinite if
// there are too few values to tell. It overwrites the values, which may have gaps.
func Bulk(values []float64) (middle, reach float64) {
	values = slices.DeleteFunc(values, math.IsNaN)
	slices.Sort(values)
	return bulkOfLevels(slices.Compact(values))
}

// bulkOfLevels is Bulk for distinct values in ascending order.
func bulkOfLevels(values []float64) (middle, reach float64) {
	n := len(values)
	if n > 0 {
		middle = values[n/2]
	}
	if n < 4 {
		return middle, math.Inf(1)
	}
	return middle, reachInQuartiles * (values[n-1-n/4] - values[n/4])
}

// Bulks is Bulk for each column of a table.
func Bulks(ctx context.Context, data *pass.Data, threads int) (middles, reaches []float64, _ error) {
	some, err := sample.Draw(ctx, data, BulkRows, 0)
	if err != nil {
		return nil, nil, err
	}
	middles, reaches = make([]float64, some.D), make([]float64, some.D)
	return middles, reaches, eachColumn(ctx, some, threads, func(s *sorter, j int) error {
		values, _ := s.levels(some, j)
		middles[j], reaches[j] = bulkOfLevels(values)
		return nil
	})
}
