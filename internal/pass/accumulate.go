package pass

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
)

// sumBlock adds the rows of a block to sums.
func (w *worker) sumBlock(s *summation, block int, sums []float64) error {
	var tally tallies
	if s.Hard && s.diagonal && s.scores() > 1 && s.statistics == nil && s.Tails == Gaussian {
		tally = w.openTallies(s)
		defer tally.close(s, sums)
	}
	from, to := s.cut.tilesOf(block)
	for i := from; i < to; i++ {
		if err := w.fetchTile(s.plan, i, to); err != nil {
			return err
		}
		if s.vicinity != nil && w.sumSparsely(s, sums) {
			continue
		}
		if err := w.scoreFetched(s.plan); err != nil {
			return err
		}
		if tally != nil && w.tile.gaps == nil {
			tally.add(s, w)
		} else {
			w.scatterTile(s, sums, min((to-from)*s.data.height, s.data.n), s.data.lookAhead(i+1, to))
		}
		w.sumLogs(s, sums)
	}
	return s.ctx.Err()
}

// scatterTile adds the tile to each component in turn.
func (w *worker) scatterTile(s *summation, sums []float64, blockRows int, ahead lookAhead) {
	f := &w.tile
	counts, worst := w.normalize(s.plan, f.weights)
	if s.entropy {
		sums[entropyAt] += w.entropy()
	}
	if s.statistics != nil {
		w.sumFamily(s, sums, counts)
	}
	if s.Tails == Student {
		w.weighTails(s, sums, counts)
	}
	held := sums[countsAt:][:len(counts)]
	for k, count := range counts {
		held[k] += count
	}
	if s.rowWise != nil {
		return
	}
	rows := s.newRowSet(f.x, &w.tileRowSpace, len(s.Components))
	rows.rowMajor, rows.rowStride = f.rowMajor, f.rowStride
	filled := f.x // less the padding, which weighs nothing
	filled.Len = ceilDiv(f.rows, kernel.Vector) * kernel.Vector
	for k := 0; k < len(s.Components) && !s.interrupted(); k++ {
		ahead.prefetch(s.set, k, len(s.Components))
		center := s.center(k)
		if counts[k] == 0 || center == nil {
			continue
		}
		var to target
		to.first, to.second = s.moments(sums, k)
		to.negligible = negligibleWeight(held[k]/float64(blockRows), s.Components[k].Offset-worst)
		if s.Tails == Student { // a row of little weight may yet have a large responsibility
			to.negligible *= w.leastWeight[k]
		}
		if f.gaps != nil {
			w.scatterIncomplete(s, &to, k)
		}
		switch r := w.scores.Line(k); {
		case !f.anyComplete() || w.scatterFew(s, &to, &rows, center, r):
		case s.diagonal && s.d > 2*bandColumns:
			w.dense = append(w.dense, k)
		default:
			w.scatter(s, &to, &filled, center, r[:filled.Len])
		}
	}
	w.scatterBands(s, sums)
}

// entropy returns -Σ w r log r, from the weights w r that the scores have become.
func (w *worker) entropy() (sum float64) {
	for k := range w.scores.Count {
		for i, weight := range w.scores.Line(k) {
			if weight > 0 {
				sum -= weight * math.Log(weight/w.tile.weights[i])
			}
		}
	}
	return sum
}

// bandColumns is how many columns of a tile fit the first cache with room to spare.
const bandColumns = 12

// scatterBands adds the tile to the diagonal scatters of the dense components. These take so
// few operations that a band of columns must be used by all of them while it is in cache.
func (w *worker) scatterBands(s *summation, sums []float64) {
	for from := 0; from < s.d && len(w.dense) > 0; from += bandColumns {
		to := min(from+bandColumns, s.d)
		band := w.tile.x.Slice(from, to)
		for _, k := range w.dense {
			first, second := s.moments(sums, k)
			s.set.ScatterDiagonal(first[from:to], second[from:to], &band, s.center(k)[from:to], w.scores.Line(k))
		}
	}
	w.dense = w.dense[:0]
}

// negligibleWeight returns a weighted responsibility below which rows may be left out of a
// component's moments. The component holds at least share for each row of the block, and its
// Offset lies depth above the worst row's best score.
//
// A row adds r|z|² to the whitened scatter, and |z|²/2 ≤ depth - log r. So a block's rows
// below this weight add less than 2⁻⁴⁶ of the count, however far out they are.
func negligibleWeight(share, depth float64) float64 {
	const typicalLog = 40 // of 1/r, at the weight returned
	return 0x1p-46 * share / (2 * (math.Abs(depth) + typicalLog))
}

// sumLogs adds the tile to the log normaliser and the log max.
func (w *worker) sumLogs(s *summation, sums []float64) {
	logSums := 0.0 // Σ w log Σₖ exp(score - top), and max r is 1 over that inner sum
	switch {
	case !s.soft():
	case w.tile.weighted && !slices.Equal(w.tile.weights, unitWeights(w.tile.rows)): // ones give the bits of no weights
		s.set.Log1p(w.rest, 1, 1, 0)
		logSums = w.weightedSum(s, w.rest)
	default:
		clear(w.rest[w.tile.rows:])
		logSums = sumLog1p(w.rest)
	}
	sums[logNormalizerAt] += w.weightedSum(s, w.top) + logSums
	sums[logMaxAt] -= logSums
}

// weightedSum overwrites line.
func (w *worker) weightedSum(s *summation, line []float64) float64 {
	sum := w.sumSpace.take(1)
	s.set.Scale(sum, kernel.Lines{Data: line, Stride: len(line), Count: 1, Len: len(line)}, w.tile.weights)
	return sum[0]
}

// sumLog1p returns Σ log(1 + u) for a line of a tile. Each u is below the number of scores,
// so a product of a quarter of them cannot overflow.
func sumLog1p(line []float64) float64 {
	p0, p1, p2, p3 := 1.0, 1.0, 1.0, 1.0
	for ; len(line) >= 4; line = line[4:] {
		p0, p1, p2, p3 = p0*(1+line[0]), p1*(1+line[1]), p2*(1+line[2]), p3*(1+line[3])
	}
	return linalg.LogProduct([]float64{p0, p1, p2, p3})
}
