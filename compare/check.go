package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

// checkBins is the number of bins of a column's histogram.
const checkBins = 20

// A PredictiveCheck sets the rows beside tables that were drawn from their model.
type PredictiveCheck struct {
	Level      float64
	Replicates int
	Statistics []Discrepancy
	Histograms []Histogram // one for each column
}

// A Discrepancy is a statistic of the rows, with its spread over the drawn tables.
type Discrepancy struct {
	Name   string
	Column int // or -1 for a statistic of whole rows

	// Interval has the value of the real rows as its Estimate.
	Interval

	// P is two-sided: twice the share of the tables that lie as far out, on the nearer side. The
	// rows also made the model, so it is small less often than a classical p-value.
	P float64
}

// A Histogram has the share of a column's values in equal bins, each with its spread over the drawn tables.
type Histogram struct {
	Centres []float64
	Shares  []Interval
}

var (
	columnStatistics = []string{"deviation", "skewness", "kurtosis", "least", "greatest"}
	rowStatistics    = []string{"mean log density", "least log density"}
)

// Check is the posterior predictive check of a fit (Gelman, Meng and Stern 1996). It draws tables
// as large as the fit's rows, with the same gaps, and compares some statistics of them. For the Gibbs
// sampler and a variational fit of Gaussians, each table has parameters of its own from the
// posterior; for other fits, all come from the fitted density. Weights must be counts.
func Check(ctx context.Context, result fit.Result, x mat.Matrix, weights []float64, settings *ReplicateSettings) (*PredictiveCheck, error) {
	b, data, err := settings.prepare(ctx, result, x, weights, 200)
	if err != nil {
		return nil, err
	}
	actual, err := data.expanded(result.Common())
	if err != nil {
		return nil, err
	}
	c := newChecker(actual)
	observed, err := c.measure(ctx, actual, result.Density().WithThreads(1))
	if err != nil {
		return nil, err
	}
	if len(observed)*b.Replicates > maxResampledValues {
		return nil, fmt.Errorf("%d replicates of %d statistics are past the limit of %d numbers", b.Replicates, len(observed), maxResampledValues)
	}

	draws := make([][]float64, b.Replicates)
	replicate := func(i int, from mixture.Density, random *rand.Rand) (err error) {
		draws[i], err = c.replicate(ctx, from.WithThreads(1), observed, random)
		return err
	}
	if sampled, ok := result.(*gibbs.Result); ok {
		tick := newTicker(b.Progress, len(draws))
		err = sampled.Draws(ctx, x, weights, gibbs.DrawSettings{Count: len(draws), Seed: b.Seed, Threads: b.Threads}, func(i int, draw *mixture.Mixture) error {
			tick()
			return replicate(i, draw, b.random(forIntervals, i))
		})
	} else {
		var failures []error
		failures, err = b.replicate(ctx, rowSet{x: actual}, len(draws), func(s *Settings, i int) error {
			random := s.random(forIntervals, i)
			from, err := drawDensity(result, random)
			if err != nil {
				return err
			}
			return replicate(i, from, random)
		})
		err = cmp.Or(append(failures, err)...)
	}
	if err != nil {
		return nil, err
	}
	return c.compare(observed, draws, b.Level), nil
}

func drawDensity(result fit.Result, random *rand.Rand) (mixture.Density, error) {
	if r, ok := result.(*auto.Result); ok && r.Gaussians() != nil {
		result = r.Gaussians()
	}
	if r, ok := result.(*vb.Result); ok && r.Density() == mixture.Density(r.Predictive) {
		return r.Posterior.Rand(random)
	}
	return result.Density(), nil
}

// expanded returns a row for each copy.
func (r rowSet) expanded(o *fit.Outcome) (*mat.Dense, error) {
	_, d := r.x.Dims()
	switch {
	case r.isSurvey(o) || r.isFractional():
		return nil, errors.New("a predictive check is not supported with survey weights or fractional ones")
	case r.allCopies()*float64(d) > maxResampledValues:
		return nil, fmt.Errorf("%g rows of %d columns are past the limit of %d numbers for a predictive check", r.allCopies(), d, maxResampledValues)
	}
	var copies []int
	for row := range r.len() {
		for range int(r.copies(row)) {
			copies = append(copies, row)
		}
	}
	return linalg.PickRows(r.x, copies), nil
}

// A checker measures tables as it does the real one.
type checker struct {
	actual     *mat.Dense
	low, width []float64 // of each column's bins
}

func newChecker(actual *mat.Dense) *checker {
	c := &checker{actual: actual}
	for j := range actual.RawMatrix().Cols {
		values := observedIn(actual, j)
		low, high := 0.0, 0.0
		if len(values) > 0 {
			low, high = slices.Min(values), slices.Max(values)
		}
		// Whole numbers get bins of whole width, each with as many of them.
		width := (high - low) / (checkBins - 1)
		if width == 0 || !slices.ContainsFunc(values, func(v float64) bool { return v != math.Round(v) }) {
			width = math.Ceil((high - low + 1) / checkBins)
			low += (width - 1) / 2
		}
		c.low, c.width = append(c.low, low-width/2), append(c.width, width)
	}
	return c
}

func observedIn(x *mat.Dense, column int) []float64 {
	return slices.DeleteFunc(mat.Col(nil, column, x), math.IsNaN)
}

// replicate measures a drawn table, which has the size and the gaps of the real one.
//
// Under the fitted density the real rows would have an edge, since they made it. So both tables are
// scored by the density that was drawn from, and the rowStatistics differ from the observed ones as theirs do.
func (c *checker) replicate(ctx context.Context, from mixture.Density, observed []float64, random *rand.Rand) ([]float64, error) {
	x, _ := from.Sample(c.actual.RawMatrix().Rows, random)
	x.Apply(func(i, j int, value float64) float64 { return value + 0*c.actual.At(i, j) }, x) // NaN where that is
	measures, err := c.measure(ctx, x, from)
	if err != nil {
		return nil, err
	}
	actual, err := measureRows(ctx, c.actual, from)
	for s, value := range actual {
		measures[s] += observed[s] - value
	}
	return measures, err
}

// measureRows returns the rowStatistics.
func measureRows(ctx context.Context, x *mat.Dense, density mixture.Density) ([]float64, error) {
	prediction, err := density.Predict(ctx, x)
	if err != nil {
		return nil, err
	}
	return []float64{stat.Mean(prediction.LogDensity, nil), floats.Min(prediction.LogDensity)}, nil
}

// measure returns the rowStatistics, and then for each column its statistics and its bins.
func (c *checker) measure(ctx context.Context, x *mat.Dense, density mixture.Density) ([]float64, error) {
	measures, err := measureRows(ctx, x, density)
	if err != nil {
		return nil, err
	}
	for j, low := range c.low {
		values, shares := observedIn(x, j), make([]float64, checkBins)
		statistics := slices.Repeat([]float64{math.NaN()}, len(columnStatistics))
		if len(values) > 3 {
			statistics = []float64{stat.StdDev(values, nil), stat.Skew(values, nil), stat.ExKurtosis(values, nil), slices.Min(values), slices.Max(values)}
		}
		for _, value := range values {
			if bin := (value - low) / c.width[j]; bin >= 0 && bin < checkBins {
				shares[int(bin)] += 1 / float64(len(values))
			}
		}
		measures = append(append(measures, statistics...), shares...)
	}
	return measures, nil
}

func (c *checker) compare(observed []float64, draws [][]float64, level float64) *PredictiveCheck {
	check := &PredictiveCheck{Level: level, Replicates: len(draws)}
	intervals, place := summarize(observed, draws, level), 0
	add := func(names []string, column int) {
		for _, name := range names {
			below, above := 1.0, 1.0 // the real table counts as one of them
			for _, draw := range draws {
				if !(draw[place] > observed[place]) {
					below++
				}
				if !(draw[place] < observed[place]) {
					above++
				}
			}
			if !math.IsNaN(observed[place]) { // as is the shape of a constant column
				check.Statistics = append(check.Statistics, Discrepancy{name, column, intervals[place], min(1, 2*min(below, above)/float64(len(draws)+1))})
			}
			place++
		}
	}
	add(rowStatistics, -1)
	for j, low := range c.low {
		add(columnStatistics, j)
		centres := floats.Span(make([]float64, checkBins), low+c.width[j]/2, low+c.width[j]*(checkBins-0.5))
		check.Histograms, place = append(check.Histograms, Histogram{centres, intervals[place:][:checkBins]}), place+checkBins
	}
	return check
}

// Worst returns at most n columns, in their order: those that have the most of their rows outside
// the bands of their histograms.
func (c *PredictiveCheck) Worst(n int) []int {
	outside := make([]float64, len(c.Histograms))
	for j, h := range c.Histograms {
		for _, share := range h.Shares {
			outside[j] += max(0, share.Low-share.Estimate, share.Estimate-share.High)
		}
	}
	return slices.Sorted(slices.Values(lists.Descending(outside)[:min(n, len(outside))]))
}
