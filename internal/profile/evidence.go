package profile

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
)

const (
	copyRows   = 1 << 14 // the most rows among which copies are looked for
	copyValues = 1 << 19 // and the most numbers in them
	searchRows = 8       // times as many are held for a search that cannot use the table itself

	fewestCopied   = 30  // fewer distinct rows than this are the groups themselves
	harmlessCopies = 1.2 // as from chance repeats of rounded rows; too few to add a component
	fewestShared   = 10  // rows in another's cell, which show that a table has not been binned

	// shareWeight is the mean below which weights are shares. Above it, to take them as they
	// are at most doubles a standard error.
	shareWeight = 0.25

	// Shares on from fewestBins in a column to mostBins in all are too few rows to show clusters as
	// rows, so they are taken for a histogram. A bin then stands for binRows on average, at most.
	fewestBins, mostBins, binRows = 8, 300, 100

	// largeWeight is the typical whole weight from which it matters much whether it is a count.
	largeWeight = 10

	// unevenness is how many times the lightest rows a typical one may weigh. Beyond that, no
	// one divisor both keeps the light rows' clusters and denies the heavy rows their own.
	unevenness = 8
	lightShare = 0.02 // of the rows are the lightest

	// A point mass is one row that is repeated to more than this share of a table. A search
	// sees no more of it than that, or than twice a handful of rows.
	pointMassShare = 0.02
)

// Handful returns the rows below which a component in d columns can look like a cluster by chance.
func Handful(d int) float64 { return float64(d) + 4.5 }

// Weigh returns the data at the weights that a fit is to use. Survey weights get a mean of 1.
func Weigh(ctx context.Context, data *pass.Data, c fit.Control) (*pass.Data, error) {
	n, _ := data.Dims()
	shares := c.Weighting == "" && c.Without != fit.Textbook && data.Weight() < shareWeight*float64(n)
	if !shares && c.Weighting != fit.Survey {
		return data, c.Weighting.Check()
	}
	// Rows of weight zero are as good as absent.
	_, d := data.Dims()
	indices := sample.Stratified(n, max(copyRows, copyValues/d), 0)
	some, err := sample.Gather(ctx, data, indices)
	if err != nil {
		return nil, err
	}
	mean := data.Weight() / float64(n) * float64(len(indices)) / float64(max(1, some.Len()))
	if shares && mean >= shareWeight {
		return data, nil
	}
	if shares && isHistogram(some) { // its lightest bin holds at least one observation
		mean = min(mean, max(slices.Min(some.Weights), mean/binRows))
	}
	return data.Scaled(1 / mean), nil
}

// isHistogram reports whether a few rows are the bins of a grid, each once, and fill half of it or more.
func isHistogram(some *sample.Rows) bool {
	if some.Len() > mostBins || some.Distinct().Len() < some.Len() {
		return false
	}
	cells := 1.0
	for j := range some.D {
		values, _ := new(sorter).levels(some, j)
		if len(values) < fewestBins {
			return false
		}
		step := commonStep(floats.SubTo(make([]float64, len(values)-1), values[1:], values[:len(values)-1]))
		cells *= 1 + (values[len(values)-1]-values[0])/step // +Inf without a step
	}
	return cells <= 2*float64(some.Len())
}

// Evidence says how much the rows of a table tell of its clusters. Copies of a row make every
// chance feature look real, and uneven weights hide the light rows.
type Evidence struct {
	// Copies is how often a typical row occurs, through its weight or by being repeated, where
	// chance cannot explain that: Σw²/Σw. Divided by it, the weights sum to Kish's effective size.
	// It is 1 for rows that occur once, and for true counts on a grid.
	Copies float64
	Pooled bool // Copies counts equal rows as one
	Survey bool // the weights are taken for survey weights

	// Doubtful says that Copies comes from large whole weights that may be either kind, and
	// Ambiguous that nothing in the table tells whether they are copies at all.
	Doubtful, Ambiguous bool

	// Rows, if not nil, are what a search is to work on, since no divisor would do.
	Rows *sample.Rows
}

// Evidence examines the weights of the rows and their repeats.
func (p *Profile) Evidence(ctx context.Context, data *pass.Data, kind fit.Weighting) (Evidence, error) {
	e, size := Evidence{Copies: 1}, p.copyRows()
	some, err := sample.Draw(ctx, data, size, 0)
	if err != nil {
		return e, err
	}
	if some.Len() < fewestCopied {
		e.Survey = kind == fit.Survey
		return e, nil
	}
	e.Survey = kind == fit.Survey || kind == "" && slices.ContainsFunc(some.Weights, func(w float64) bool { return w != math.Trunc(w) })
	unsure := kind == "" && !e.Survey && slices.Max(some.Weights) >= largeWeight && typicalWeight(some.Weights) >= largeWeight

	cells, copies := some.Distinct(), typicalWeight(some.Weights)
	few := cells.Len() < fewestCopied
	if !few {
		copies = typicalWeight(cells.Weights)
	}
	thinning := 1.0 // a sample that has met most of the distinct rows has only its share of their copies
	if n, _ := data.Dims(); n > size && 2*cells.Len() <= some.Len() {
		thinning = data.Weight() / floats.Sum(some.Weights)
	}
	// Rows that fill a grid by chance also meet on it. Where none do, and they are too few for
	// a test of their weights, they are taken for bins.
	fewBins := some.Len() == cells.Len() && cells.Len() < probeRows
	switch shared := some.Len()-cells.Len() >= fewestShared; {
	case !e.Survey && (copies*thinning <= harmlessCopies || few && !unsure):
		return e, nil
	case !few && !p.fillGrid(cells):
		e.Copies, e.Pooled = copies*thinning, true
	case e.Survey && !shared && copies > harmlessCopies && (fewBins || p.followPosition(cells)):
		return e, nil // a histogram, such as one of expected counts
	case e.Survey:
		e.Copies = typicalWeight(some.Weights) // rows meet in a cell by chance, so they are not pooled
	default:
		// True counts thin out to single rows at the edge of a cluster. Copies do not.
		edge := p.edgeWeight(cells)
		if e.Survey = unsure && shared && !p.followPosition(some); e.Survey {
			e.Copies, e.Ambiguous = typicalWeight(some.Weights), edge == 1
		} else if edge == 1 {
			return e, nil
		} else {
			e.Copies = edge * thinning
		}
	}
	e.Doubtful = unsure
	if e.Copies <= harmlessCopies && e.Copies*harmlessCopies >= 1 {
		e.Copies, e.Pooled = 1, false
	}

	if e.Pooled {
		some = cells
	}
	if !e.Pooled && !e.Survey || !uneven(some.Weights) || p.followPosition(some) {
		return e, nil
	}
	if e.Rows, err = sample.Draw(ctx, data, searchRows*size, 0); err != nil {
		return e, err
	}
	if e.Pooled {
		e.Rows = e.Rows.Distinct()
	}
	e.Rows.Weights = slices.Repeat([]float64{1}, e.Rows.Len())
	return e, nil
}

// WithoutPointMass returns the rows with any point mass cut down, or nil if they have none. A
// likelihood gains without bound from one, which would decide a search by itself.
func (p *Profile) WithoutPointMass(ctx context.Context, data *pass.Data) (*sample.Rows, error) {
	if slices.ContainsFunc(p.Columns, func(c Column) bool { return c.heaviest <= pointMassShare && !c.Constant() }) {
		return nil, nil
	}
	some, err := sample.Draw(ctx, data, searchRows*p.copyRows(), 0)
	if err != nil {
		return nil, err
	}
	cells := some.Distinct()
	if cells.Len() < fewestCopied {
		return nil, nil
	}
	most := max(pointMassShare*floats.Sum(cells.Weights), 2*Handful(len(p.Columns))*typicalWeight(cells.Weights))
	if slices.Max(cells.Weights) <= 2*most || p.fillGrid(cells) {
		return nil, nil
	}
	for i, w := range cells.Weights {
		cells.Weights[i] = min(w, most)
	}
	return cells, nil
}

func (p *Profile) copyRows() int { return min(copyRows, copyValues/len(p.Columns)) }

// TypicalWeight returns Σw²/Σw over the distinct rows, or 1 if they are too few to tell.
func TypicalWeight(some *sample.Rows) float64 {
	if cells := some.Distinct(); cells.Len() >= fewestCopied {
		return typicalWeight(cells.Weights)
	}
	return 1
}

// typicalWeight returns Σw²/Σw. A few weights that lie far beyond the spread of the others
// belong to point masses and say nothing of those, so they are capped.
func typicalWeight(weights []float64) float64 {
	weights = sorted(weights)
	median, high := weights[len(weights)/2], weights[len(weights)*99/100-3]
	most := min(high*(high/median), weights[len(weights)-1])
	var sum, squares float64
	for _, w := range weights {
		w = min(w/most, 1)
		sum, squares = sum+w, squares+w*w
	}
	return most * squares / sum
}

func uneven(weights []float64) bool {
	return typicalWeight(weights) > unevenness*stat.Quantile(lightShare, stat.Empirical, sorted(weights), nil)
}
