package mixture

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/transform"
)

// A Detector flags the rows that a density finds less likely than nearly all ordinary ones.
// A row's anomaly score is minus its log density. It is safe for concurrent use.
type Detector struct {
	density Density
	own     *Composite // the same, or nil for a Density of another package
	rate    float64
	columns []Column  // of own
	widths  []float64 // the log deviation of each column that has piles
	threads int

	heldOut  *heldOut
	complete []float64 // the scores that a complete row is ranked among, ascending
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
// Densities of different columns have different units. So a row with gaps is ranked among held-out
// rows that are scored on just the columns that it has, and the rate holds for each pattern of
// gaps. Where few held-out rows have those columns, their own gaps are first filled with draws
// from the model, and the rate then rests on it; for a Density of another package that is an error.
// For the same reason a pile is scored as if it were spread over one deviation of its column,
// and a stretched cell as if it were as wide as it has been made.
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
	d := &Detector{density: density, rate: rate}
	err := d.learnColumns()
	if err != nil {
		return nil, err
	}
	if d.heldOut, err = d.hold(heldOut); err != nil {
		return nil, err
	}
	if d.complete, err = d.reference(ctx, string(make([]byte, density.Dim())), math.MaxInt); err != nil {
		return nil, err
	}
	if slices.Sort(d.complete); d.Threshold() >= highestScore(d.own) {
		return nil, fmt.Errorf("no row could be flagged at a rate of %g, since as large a share of the held-out rows "+
			"have the lowest density that the model gives: raise the rate, or fit without a noise component", rate)
	}
	return d, nil
}

func (d *Detector) learnColumns() error {
	own, err := Compose(d.density)
	if err != nil {
		return nil // it is of another package
	}
	d.own, d.threads, d.columns, d.widths = own, own.terms.threads, own.encoding.columns, make([]float64, own.Dim())
	if !slices.ContainsFunc(d.columns, func(c Column) bool { return len(c.Piles) > 0 }) {
		return nil
	}
	moments, err := Moments(own)
	if err != nil {
		return err
	}
	whole, err := moments.composite().unconditional(lists.UpTo(own.Dim()))
	if err != nil {
		return err
	}
	for j := range d.widths {
		_, deviation := whole.univariate(j).moments()
		d.widths[j] = math.Log(deviation)
	}
	return nil
}

// highestScore returns the score of a complete row that is far from every component.
func highestScore(own *Composite) float64 {
	if own == nil || !own.identity || own.terms.noise == nil || own.terms.noise.Weight == 0 {
		return math.Inf(1)
	}
	floor := own.terms.scorer.Noise
	return -floor - 1e-12*(1+math.Abs(floor))
}

func (d *Detector) score(ctx context.Context, density Density, x mat.Matrix) ([]float64, error) {
	p, err := density.Predict(ctx, x)
	if err != nil {
		return nil, err
	}
	scores := p.LogDensity
	floats.Scale(-1, scores)
	for j, column := range d.columns {
		for i := 0; column.Transform.Kind == transform.Stretch && i < len(scores); i++ {
			_, gain := column.Transform.Apply(x.At(i, j))
			scores[i] += gain
		}
		for i := 0; len(column.Piles)+len(column.Values) > 0 && i < len(scores); i++ {
			if value := x.At(i, j); column.unseen(value) {
				scores[i] -= math.Log(leastProbability)
			} else if slices.Contains(column.Piles, value) {
				scores[i] += d.widths[j]
			}
		}
	}
	return scores, nil
}

// gapsOf reads row i of x into row, with NaN for an unknown level, and stores its pattern in gaps.
func (d *Detector) gapsOf(gaps []byte, row []float64, x mat.Matrix, i int) ([]byte, error) {
	err := readRow(row, x, i)
	for j := range d.columns {
		if column := &d.columns[j]; column.named() {
			row[j] = column.code(row[j])
		}
	}
	return appendGaps(gaps[:0], row), err
}

// beyond returns how many of n held-out scores are at or above the threshold.
func (d *Detector) beyond(n int) int {
	const nudge = 1e-9 // so that 0.29 × 100 rounds down to 29
	return min(int(d.rate*float64(n+1)+nudge), n)
}

// Threshold returns the score above which a complete row is flagged.
func (d *Detector) Threshold() float64 { return d.complete[len(d.complete)-d.beyond(len(d.complete))] }

// A Detection has one entry in each slice for each row.
type Detection struct {
	Score []float64 // minus the log density

	// PValue is (1 + the number of held-out rows that score at least as high) / (1 + n), among
	// the n that the row is ranked with. Unlike scores, it compares across patterns of gaps.
	PValue []float64

	// Anomalous is true where the p-value is at most the rate.
	Anomalous []bool
}

// Detect scores and flags the rows of x.
func (d *Detector) Detect(ctx context.Context, x mat.Matrix) (*Detection, error) {
	scores, err := d.score(ctx, d.density, x)
	if err != nil {
		return nil, err
	}
	var patterns []string
	var members [][]int
	var gaps []byte
	index, row := map[string]int{}, make([]float64, d.density.Dim())
	for i := range scores {
		if gaps, err = d.gapsOf(gaps, row, x, i); err != nil {
			return nil, err
		}
		p, ok := index[string(gaps)]
		if !ok {
			p, patterns, members = len(patterns), append(patterns, string(gaps)), append(members, nil)
			index[patterns[p]] = p
		}
		members[p] = append(members[p], i)
	}

	found := &Detection{Score: scores, PValue: make([]float64, len(scores)), Anomalous: make([]bool, len(scores))}
	lists.Fill(found.PValue, 1) // that of a row with no values
	err = parallel.For(ctx, d.threads, len(patterns), func(_, p int) error {
		return d.rank(ctx, found, patterns[p], members[p])
	})
	if err != nil {
		return nil, err
	}
	return found, nil
}
