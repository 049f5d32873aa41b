package pass

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/rows"
)

// A summation adds up moments about fixed centres, so that the sums of tiles, blocks and
// processes are simply added. They lie in one slice, in this order:
//
//	log normaliser, log max, entropy, a count for each score,
//	and for each component Σ r y, Σ r y yᵀ and any further sums
type summation struct {
	*plan
	cut      partition
	diagonal bool
	size     int // of a scatter
	entropy  bool
	vicinity *vicinity // nil unless the pass is sparse

	statistics            family.Statistics
	tailSums, furtherSums int // how many a component has for its tails, and in all

	// centers is nil for sums about each component's Mean. Otherwise the components that
	// have a nil centre are left out.
	centers [][]float64
}

const logNormalizerAt, logMaxAt, entropyAt, countsAt = 0, 1, 2, 3

func (s *summation) momentsAt(k int) int { return countsAt + s.scores() + k*(s.d+s.size+s.furtherSums) }

func (s *summation) moments(sums []float64, k int) (first, second []float64) {
	own := sums[s.momentsAt(k):]
	return own[:s.d:s.d], own[s.d:][:s.size:s.size]
}

func (s *summation) further(sums []float64, k int) []float64 {
	if s.furtherSums == 0 {
		return nil
	}
	end := s.momentsAt(k + 1)
	return sums[end-s.furtherSums : end : end]
}

// askFor makes room for the further sums of a request.
func (s *summation) askFor(req Request) {
	if req.Student || s.Tails == Student {
		s.tailSums = TailSums
	}
	s.statistics, s.furtherSums, s.entropy = req.Statistics, s.tailSums, req.Entropy
	if own, ok := s.Family.(family.Statistics); ok {
		s.statistics = own
	}
	if s.statistics != nil {
		s.furtherSums += s.statistics.Size()
	}
	s.keepsTails = s.Tails == Student
}

func (s *summation) center(k int) []float64 {
	if s.centers == nil {
		return s.Components[k].Mean
	}
	return s.centers[k]
}

// Summarize scores all rows, and returns their moments under the responsibilities. For an
// incomplete row those take in its conditional mean and covariance.
func (t *Data) Summarize(ctx context.Context, scorer *Scorer, req Request) (*Summary, error) {
	err := scorer.checkFor(t)
	if err == nil && scorer.Tails == IndependentStudent {
		err = errors.New("a product of Student's t cannot be summarised")
	}
	if err != nil {
		return nil, t.sumOverGroup(nil, err)
	}
	s := summation{plan: newPlan(ctx, t, scorer, req.Threads), diagonal: req.Diagonal || t.d == 1, size: t.d * t.d}
	defer s.release()
	if s.diagonal {
		s.size = t.d
	}
	s.askFor(req)
	components := len(scorer.Components)
	s.cut = t.partition(s.scoringCycles() + float64(components)*vectorCycles(t.d, s.diagonal)/float64(s.set.Lanes()))

	if s.vicinity = s.newVicinity(); s.vicinity != nil {
		s.cut.widen(ceilDiv(sparseBlockRows*components, t.height))
	} else if s.rowWise != nil { // a block's sums should be small beside its rows
		const rowsPerSum, fewestBlocks = 4, 4
		s.cut.widen(min(ceilDiv(rowsPerSum*s.momentsAt(components), t.height*t.d), ceilDiv(s.cut.tiles, fewestBlocks)))
	}

	summary := blankSummary(components, s.momentsAt(components))
	sums := summary.values
	if err := s.run(sums); err != nil {
		return nil, err
	}
	summary.LogNormalizer, summary.Entropy = sums[logNormalizerAt], sums[entropyAt]
	if req.LogMax {
		summary.LogMax = sums[logMaxAt]
	}
	if scorer.HasNoise {
		summary.Noise = sums[countsAt+components]
	}
	if s.centers = s.recenter(summary.Moments, sums); s.centers != nil {
		sums = make([]float64, len(sums))
		if err := s.run(sums); err != nil {
			return nil, err
		}
		s.recenter(summary.Moments, sums)
	}
	for k := 0; s.tailSums > 0 && k < components; k++ {
		s.finishTails(&summary.Moments[k], k)
	}
	return summary, nil
}

// run sets total, which is zero, to the sums over the whole table.
func (s *summation) run(total []float64) (err error) {
	switch {
	case s.cut.blocks == 1:
		w := borrowWorker()
		err = w.sumBlock(s, 0, total)
		w.release()
	case s.cut.blocks > 1:
		shared, crew := *s, borrowCrew(s.threads, s.cut.blocks) // only this copy goes to the heap
		err = sumBlocks(len(crew), s.cut.blocks, total, func(worker, block int, sums []float64) error {
			return crew[worker].sumBlock(&shared, block, sums)
		})
		crew.release()
	}
	if s.data.scale != 1 {
		floats.Scale(s.data.scale, total)
	}
	if err = s.data.sumOverGroup(total, err); err == nil && !allFinite(total[countsAt:]) {
		err = errors.New("the weighted squares of the data overflow: divide the data or the weights by a constant")
	}
	return err
}

// recenter turns the sums, in place, into moments about their own means. If that lost too
// many digits of some, it returns the centres for another summation.
func (s *summation) recenter(moments []rows.Moments, sums []float64) (again [][]float64) {
	// The scatter of a component with less than this is not worth another summation.
	negligible := 1e-12 * s.data.Weight() / float64(s.data.total)
	for k := range moments {
		center := s.center(k)
		if center == nil {
			continue
		}
		m := &moments[k]
		m.Count, m.Sums = sums[countsAt+k], s.further(sums, k)
		m.Mean, m.Scatter = s.moments(sums, k)
		if m.Count == 0 || s.rowWise != nil {
			copy(m.Mean, center)
			if outliner, ok := s.rowWise.(Outliner); ok {
				outliner.Outline(m)
			}
			continue
		}
		if cancelled := moveToMean(m, center); cancelled && m.Count > negligible {
			if again == nil {
				again = make([][]float64, len(moments))
			}
			again[k] = m.Mean
		}
	}
	return again
}

// moveToMean takes m with Σ r y for its mean and the lower triangle of Σ r y yᵀ for its
// scatter, where y = x - center, and makes it true by S = Σ r y yᵀ - N ȳ ȳᵀ. It reports
// whether that subtraction cancelled most of a diagonal entry.
func moveToMean(m *rows.Moments, center []float64) (cancelled bool) {
	const tolerable, roundingError = 0x1p-10, 0x1p-48
	d, shift, scatter := len(center), m.Mean[:len(center)], m.Scatter
	stride, flat := linalg.DiagonalStride(scatter, d), false
	for a, sum := range shift {
		shift[a] = sum / m.Count
		before := scatter[a*stride]
		after := before - sum*shift[a]
		cancelled = cancelled || after < tolerable*before
		if after <= roundingError*before {
			after, flat = 0, true
		}
		scatter[a*stride] = after
		if stride > 1 {
			row := scatter[a*d:][:a]
			for b, y := range shift[:a] {
				row[b] -= sum * y
			}
		}
	}
	for a, c := range center {
		shift[a] += c
	}
	if stride > 1 {
		linalg.Mirror(scatter, d)
		if flat {
			clearFlatColumns(scatter, d)
		}
	}
	return cancelled
}

// clearFlatColumns takes the rounding error out of the row and column of a zero variance.
func clearFlatColumns(scatter []float64, d int) {
	for a := range d {
		if scatter[a*d+a] != 0 {
			continue
		}
		for b := range d {
			scatter[a*d+b], scatter[b*d+a] = 0, 0
		}
	}
}
