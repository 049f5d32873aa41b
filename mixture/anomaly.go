package mixture

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Detector flags the rows that a density finds less likely than nearly all ordinary ones.
// A row's anomaly score is minus its log density.
type Detector struct {
	density   Density
	reference []float64 // the scores of the held-out rows, ascending
	threshold float64
}

// Calibrate returns a detector that raises false alarms at the given rate, such as 0.05.
//
// The held-out rows must be ordinary ones that the density was not fitted to: a model finds
// its own training rows more likely than new ones, so their threshold would be too low. Of n
// held-out scores the threshold is the ⌈(n+1)(1-rate)⌉-th smallest, the conformal quantile. A
// new row from the same population then exceeds it with probability at most rate, and within
// 1/(n+1) of it if scores are not tied, however wrong the model is. For one set of held-out
// rows, the rate achieved has a standard error of about √(rate (1-rate)/n).
//
// Scores of rows that lack different columns are on different scales. The overall rate still
// holds if new rows lack columns as often as held-out ones do.
//
// With a noise component the density has a floor, on which far rows tie. It is an error if
// the threshold falls there, since no row could ever be flagged.
func Calibrate(ctx context.Context, density Density, heldOut mat.Matrix, rate float64) (*Detector, error) {
	if density == nil {
		return nil, errors.New("the density is nil")
	}
	if !(rate > 0 && rate < 1) {
		return nil, fmt.Errorf("the false alarm rate is %g: want a probability between 0 and 1", rate)
	}
	scores, err := anomalyScores(ctx, density, heldOut)
	if err != nil {
		return nil, err
	}
	const nudge = 1e-9 // so that 0.29 × 100 rounds down to 29
	n := len(scores)
	beyond := min(int(rate*float64(n+1)+nudge), n)
	if beyond < 1 {
		return nil, fmt.Errorf("%d held-out rows are too few for a false alarm rate of %g: it needs at least %.0f",
			n, rate, math.Ceil(1/rate-1-nudge))
	}
	slices.Sort(scores)
	d := &Detector{density: density, reference: scores, threshold: scores[n-beyond]}
	if d.threshold >= highestScore(density) {
		return nil, fmt.Errorf("no row could be flagged at a rate of %g, since as large a share of the held-out rows "+
			"have the lowest density that the model gives: raise the rate, or fit without a noise component", rate)
	}
	return d, nil
}

// highestScore returns the score of a complete row that is far from every component.
func highestScore(density Density) float64 {
	if m, ok := density.(*Mixture); ok && m.noise != nil && m.noise.Weight > 0 {
		return -m.scorer.Noise - 1e-12*(1+math.Abs(m.scorer.Noise))
	}
	return math.Inf(1)
}

func anomalyScores(ctx context.Context, density Density, x mat.Matrix) ([]float64, error) {
	p, err := density.Predict(ctx, x)
	if err != nil {
		return nil, err
	}
	floats.Scale(-1, p.LogDensity)
	return p.LogDensity, nil
}

// Threshold returns the score above which a row is flagged.
func (d *Detector) Threshold() float64 { return d.threshold }

// A Detection has one entry in each slice for each row.
type Detection struct {
	Score []float64 // minus the log density

	// PValue is (1 + the number of held-out rows that score at least as high) / (1 + n).
	PValue []float64

	// Anomalous is true where the score is above the threshold, which is where the p-value is
	// at most the rate.
	Anomalous []bool
}

// Detect scores and flags the rows of x.
func (d *Detector) Detect(ctx context.Context, x mat.Matrix) (*Detection, error) {
	scores, err := anomalyScores(ctx, d.density, x)
	if err != nil {
		return nil, err
	}
	found := &Detection{Score: scores, PValue: make([]float64, len(scores)), Anomalous: make([]bool, len(scores))}
	n := len(d.reference)
	for i, score := range scores {
		found.PValue[i] = float64(1+n-sort.SearchFloat64s(d.reference, score)) / float64(1+n)
		found.Anomalous[i] = score > d.threshold
	}
	return found, nil
}
