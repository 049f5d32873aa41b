package rows_test

import (
	"context"
	"fmt"
	"log"

	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/rows"
)

// ramp is a table of the numbers 0 to n-1, made as they are asked for.
type ramp int

func (n ramp) Dims() (rows, columns int) { return int(n), 1 }

func (ramp) ReadRows(dst []float64, first int) error {
	for i := range dst {
		dst[i] = float64(first + i)
	}
	return nil
}

func ExampleSource() {
	result, err := mle.FitSource(context.Background(), ramp(100_001), &mle.Settings{Components: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("mean %.0f\n", result.Mixture.ComponentMean(0))
	// Output: mean [50000]
}

func ExampleMoments_Merge() {
	var m rows.Moments
	for _, x := range []float64{1, 2, 6} {
		m = m.Merge(rows.MomentsOf([]float64{x}, 1, false))
	}
	fmt.Printf("count %g, mean %.1f, scatter %.1f\n", m.Count, m.Mean, m.Scatter)
	// Output: count 3, mean [3.0], scatter [14.0]
}
