package mixture

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/special"
)

// The shares that a row lacks sum to what the others leave. That is not linear in the log-ratios,
// so how they divide it has no formula, and is drawn by a Markov chain.
const (
	shareStarts = 16 // draws from the model, of which the likeliest starts a chain
	shareSweeps = 12 // of a chain; with two shares missing, each is a nearly independent draw
	shareDraws  = 64 // chains behind a mean, which is then within an eighth of a deviation
)

// missingShares returns the shares that are NaN in a row.
func (e *Encoding) missingShares(row []float64) []int {
	if e.shares == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.shares.Columns), func(j int) bool { return !math.IsNaN(row[j]) })
}

// withShares returns x, or a copy in which fill has been called for each row that lacks several shares.
func (c *Composite) withShares(ctx context.Context, x mat.Matrix, seed uint64, fill func(row []float64, rng *rand.Rand) error) (mat.Matrix, error) {
	n, err := countRows(x, c.Dim())
	if err != nil || n == 0 || c.encoding.shares == nil {
		return x, err
	}
	filled := mat.NewDense(n, c.Dim(), nil)
	return filled, parallel.For(ctx, c.terms.threads, n, func(_, i int) error {
		row := filled.RawRowView(i)
		if err := readRow(row, x, i); err != nil || len(c.encoding.missingShares(row)) < 2 {
			return err
		}
		return inRow(i, fill(row, rand.New(rand.NewPCG(^seed, special.Mix(uint64(i))))))
	})
}

// drawShares fills in the shares that a row lacks, unless it lacks them all, which a conditioner draws exactly.
func (c *Composite) drawShares(row []float64, rng *rand.Rand) error {
	missing, rest := c.encoding.missingShares(row), c.encoding.shares.Total
	if len(missing) == len(c.encoding.shares.Columns) {
		return nil
	}
	for _, j := range c.encoding.shares.Columns {
		if !math.IsNaN(row[j]) {
			rest -= row[j]
		}
	}
	draws, _ := c.Sample(shareStarts, rng)
	trial, best := slices.Clone(row), math.NaN()
	for i := range shareStarts {
		parts := lists.Pick(draws.RawRowView(i), missing)
		for m, part := range parts {
			parts[m] = max(part, roundoff*c.encoding.shares.Total)
		}
		floats.Scale(max(rest, 0)/floats.Sum(parts), parts)
		for m, j := range missing {
			trial[j] = parts[m]
		}
		if logDensity := c.LogProb(trial); !(logDensity <= best) {
			best = logDensity
			copy(row, trial)
		}
	}
	for step := 0; rest > 0 && step < shareSweeps*(len(missing)-1); step++ {
		pair := rng.Perm(len(missing))
		c.redivide(row, missing[pair[0]], missing[pair[1]], rng)
	}
	return nil
}

// redivide draws how shares a and b divide their sum, by slice sampling of log(a/b) (Neal 2003).
func (c *Composite) redivide(row []float64, a, b int, rng *rand.Rand) {
	const (
		width   = 12 // in log(a/b): wide enough to reach the other clusters
		shrinks = 60 // after which the interval is a point
	)
	sum, from := row[a]+row[b], math.Log(row[a]/row[b])
	logDensity := func(t float64) float64 {
		row[a], row[b] = sum/(1+math.Exp(-t)), sum/(1+math.Exp(t))
		return c.LogProb(row) + math.Log(row[a]) + math.Log(row[b])
	}
	level, low := logDensity(from)-rng.ExpFloat64(), from-width*rng.Float64()
	high := low + width
	for range shrinks {
		switch t := low + (high-low)*rng.Float64(); {
		case logDensity(t) > level:
			return
		case t < from:
			low = t
		default:
			high = t
		}
	}
}

// averageShares fills in all that a row lacks with its average over draws of the missing shares.
func (c *Composite) averageShares(ctx context.Context, row []float64, rng *rand.Rand) error {
	serial := c.WithThreads(1).(*Composite)
	draws, err := serial.ImputeRandom(ctx, mat.NewDense(shareDraws, len(row), slices.Repeat(row, shareDraws)), rng)
	if err != nil {
		return cmp.Or(ctx.Err(), errTooFar)
	}
	_, missing := splitMissing(row)
	for _, j := range missing {
		if !c.encoding.isShare(j) { // its mean given the shares is less noisy than its draw
			draws.SetCol(j, slices.Repeat([]float64{math.NaN()}, shareDraws))
		}
	}
	if draws, err = serial.Impute(ctx, draws); err != nil {
		return cmp.Or(ctx.Err(), errTooFar)
	}
	for _, j := range missing {
		values := mat.Col(nil, j, draws)
		if row[j] = stat.Mean(values, nil); c.encoding.columns[j].named() {
			row[j] = commonest(values)
		}
	}
	return nil
}

// commonest returns the code that occurs most often, and of several the least.
func commonest(codes []float64) float64 {
	counts := make([]float64, int(floats.Max(codes))+1)
	for _, code := range codes {
		counts[int(code)]++
	}
	return float64(floats.MaxIdx(counts))
}
