package mixture

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
)

// The held-out rows that a pattern of gaps is ranked among are counted in expected alarms: rows
// times the rate. With a of them, the rate is met to within 1/√a of itself.
const (
	// alarmsIfAlike is enough to use only the rows that have the very same gaps. That is right
	// even if gaps are commoner in some kinds of row.
	alarmsIfAlike = 50

	// alarmsIfObserved is enough to do without values drawn from the model.
	alarmsIfObserved = 20

	// alarmsAtMost bounds the work for each pattern, of which there may be one to a row.
	alarmsAtMost = 200

	// Most rows are plainly ordinary, and a few held-out rows show it. So a ranking begins with
	// alarmsAtFirst, and goes on among alarmsGrowth times as many only while the flag is in doubt.
	alarmsAtFirst = alarmsAtMost / (alarmsGrowth * alarmsGrowth * alarmsGrowth * 1.0)
	alarmsGrowth  = 4

	// ordinaryBy is by how many deviations the count of higher scores must pass the expected alarms
	// to end that doubt. A row at the very threshold does so under once in a thousand.
	ordinaryBy = 4

	// marginalRows is about how many rows with gaps take as long to score as a marginal does to make.
	marginalRows = 400

	// sameScore is the relative difference within which two scores count as tied.
	sameScore = 1e-9

	// cachedScores bounds the memory, in numbers, that patterns keep between calls.
	cachedScores = 1 << 23
)

// heldOut is the calibration rows of a Detector, shuffled so that the first few stand for them all.
type heldOut struct {
	rows  *mat.Dense
	gaps  [][]int          // the columns that each row lacks
	alike map[string][]int // the rows with each pattern

	// completed returns the rows with their gaps drawn from the model. It needs a density of this package.
	completed func() (*mat.Dense, error)

	mutex  sync.Mutex
	cache  map[ranking][]float64
	cached int
}

// A ranking is a pattern of gaps, and the most held-out rows that it is ranked among.
type ranking struct {
	pattern string
	limit   int
}

// hold checks and copies the held-out rows.
func (d *Detector) hold(x mat.Matrix) (*heldOut, error) {
	n, err := countRows(x, d.density.Dim())
	if err != nil {
		return nil, err
	}
	if d.beyond(n) < 1 {
		return nil, fmt.Errorf("%d held-out rows are too few for a false alarm rate of %g: it needs at least %.0f", n, d.rate, d.fewest())
	}
	h := &heldOut{rows: mat.NewDense(n, d.density.Dim(), nil), gaps: make([][]int, n), alike: map[string][]int{}, cache: map[ranking][]float64{}}
	var gaps []byte
	for i, place := range rand.New(rand.NewPCG(0, 0)).Perm(n) {
		if gaps, err = d.gapsOf(gaps, h.rows.RawRowView(place), x, i); err != nil {
			return nil, err
		}
	}
	for i := range n {
		row := h.rows.RawRowView(i)
		if gaps = appendGaps(gaps[:0], row); slices.Contains(gaps, 1) {
			_, h.gaps[i] = splitMissing(row)
		}
		h.alike[string(gaps)] = append(h.alike[string(gaps)], i)
	}
	h.completed = sync.OnceValues(func() (*mat.Dense, error) {
		return d.own.ImputeRandom(context.Background(), h.rows, rand.NewPCG(0, 0))
	})
	return h, nil
}

// fewest returns the least number of held-out rows that can give the rate.
func (d *Detector) fewest() float64 { return math.Ceil(1/d.rate - 1 - 1e-9) }

// rowsFor returns the number of held-out rows among which that many alarms are expected.
func (d *Detector) rowsFor(alarms float64) int { return int(min(alarms/d.rate, math.MaxInt32)) }

// rank sets the p-values and the flags of rows that have one pattern of gaps. It uses up the list.
// The p-values stay valid, since a ranking stops early only at a large one.
func (d *Detector) rank(ctx context.Context, found *Detection, pattern string, members []int) error {
	for alarms := alarmsAtFirst; len(members) > 0; alarms *= alarmsGrowth {
		limit := d.rowsFor(alarms)
		reference, err := d.referenceOfPattern(ctx, ranking{pattern, limit})
		if err != nil || reference == nil {
			return inRow(members[0], err)
		}
		n, countFrom := len(reference), counter(reference, len(members))
		last := n != limit || alarms >= alarmsAtMost
		members = slices.DeleteFunc(members, func(i int) bool {
			least := found.Score[i]
			if strings.Contains(pattern, "\x01") { // a marginal rounds otherwise, which must not break a tie
				least = min(least*(1-sameScore), least*(1+sameScore), least-sameScore)
			}
			higher := countFrom(least)
			found.PValue[i], found.Anomalous[i] = float64(1+higher)/float64(1+n), higher < d.beyond(n)
			return last || float64(higher) > alarms+ordinaryBy*math.Sqrt(alarms)
		})
	}
	return nil
}

// counter returns a function that counts the scores at or above a value. It sorts them only if
// it will be called often enough to repay that.
func counter(scores []float64, calls int) func(least float64) int {
	if calls < 4*bits.Len(uint(len(scores))) {
		return func(least float64) (count int) {
			for _, score := range scores {
				count += lists.OneIf(score >= least)
			}
			return count
		}
	}
	sorted := slices.Clone(scores)
	slices.Sort(sorted)
	return func(least float64) int { return len(sorted) - sort.SearchFloat64s(sorted, least) }
}

// referenceOfPattern returns the scores that rows with a pattern of gaps are ranked among. There
// are none for a row that lacks every column.
func (d *Detector) referenceOfPattern(ctx context.Context, r ranking) ([]float64, error) {
	switch strings.Count(r.pattern, "\x01") {
	case 0:
		return d.complete, nil
	case len(r.pattern):
		return nil, nil
	}
	h := d.heldOut
	h.mutex.Lock()
	reference, ok := h.cache[r]
	h.mutex.Unlock()
	if ok {
		return reference, nil
	}
	reference, err := d.reference(ctx, r.pattern, r.limit)
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if err == nil && h.cached < cachedScores {
		h.cache[r], h.cached = reference, h.cached+len(reference)+len(r.pattern)/8
	}
	return reference, err
}

// reference scores at most limit held-out rows on the columns that a pattern has.
func (d *Detector) reference(ctx context.Context, pattern string, limit int) ([]float64, error) {
	from, chosen, err := d.choose(pattern, limit)
	if err != nil {
		return nil, err
	}
	// Rows with gaps are slower to score than whole ones, so many rows repay the making of a marginal.
	density, columns := d.density, lists.UpTo(len(pattern))
	if kept := lists.Where(len(pattern), func(j int) bool { return pattern[j] == 0 }); d.own != nil && d.own.identity && len(kept) < len(pattern) && len(chosen) > marginalRows {
		if marginal, err := d.own.Marginal(kept...); err == nil {
			density, columns = marginal.numeric.WithThreads(d.threads), kept
		}
	}
	space := borrow(len(chosen) * len(columns))
	defer scratch.Put(space)
	masked := mat.NewDense(len(chosen), len(columns), *space)
	for position, i := range chosen {
		row, whole := masked.RawRowView(position), from.RawRowView(i)
		for place, j := range columns {
			if row[place] = whole[j]; pattern[j] == 1 {
				row[place] = math.NaN()
			}
		}
	}
	return d.score(ctx, density, masked)
}

// choose returns at most limit rows of a table that have every column that a pattern has. If too few
// of the held-out rows do, it adds those that need one value drawn from the model, then two, and so on.
func (d *Detector) choose(pattern string, limit int) (from *mat.Dense, chosen []int, err error) {
	h, n := d.heldOut, len(d.heldOut.gaps)
	if alike := h.alike[pattern]; len(alike) >= d.rowsFor(alarmsIfAlike) {
		return h.rows, alike[:min(len(alike), limit)], nil
	}
	lacking := make([][]int, len(pattern)+1) // the rows, by how many of the pattern's columns they lack
	for i := 0; i < n && len(lacking[0]) < limit; i++ {
		count := 0
		for _, j := range h.gaps[i] {
			count += 1 - int(pattern[j])
		}
		lacking[count] = append(lacking[count], i)
	}
	chosen, enough := lacking[0], max(min(d.rowsFor(alarmsIfObserved), n/2, limit), int(d.fewest()))
	if len(chosen) < enough && d.own != nil {
		if from, err = h.completed(); err == nil {
			for count := 1; len(chosen) < min(enough, n); count++ {
				chosen = append(chosen, lacking[count]...)
			}
			return from, chosen[:min(len(chosen), limit)], nil
		}
	}
	if d.beyond(len(chosen)) < 1 {
		return nil, nil, fmt.Errorf("only %d held-out rows have all of the %d columns that are to be scored, and a false alarm rate of %g needs at least %.0f",
			len(chosen), strings.Count(pattern, "\x00"), d.rate, d.fewest())
	}
	return h.rows, chosen, nil
}
