package pass

import "github.com/gmm/gmm/internal/kernel"

// A tallier adds up a block whose rows each go to one score. Going row by row then takes no
// longer for many components than for few. It has a record for each score in each band of
// kernel.Vector columns.
type tallier struct {
	*sweep
	records []float64
}

// band returns the records of the band that begins at a column, and the column after it.
func (t tallier) band(from int) (_ kernel.Tallies, to int) {
	size := t.scores() * kernel.TallySize
	return t.records[from/kernel.Vector*size:][:size], min(from+kernel.Vector, t.d)
}

func (w *worker) openTallies(s *sweep) []float64 {
	t := tallier{s, w.tallySpace.take(ceilDiv(s.d, kernel.Vector) * s.scores() * kernel.TallySize)}
	clear(t.records)
	for from := 0; from < s.d; from += kernel.Vector {
		band, to := t.band(from)
		for k := range s.Components {
			if center := s.center(k); center != nil {
				_, dst, _, _ := band.Record(k)
				copy(dst, center[from:to])
			}
		}
	}
	return t.records
}

// add adds the worker's tile.
func (t tallier) add(w *worker) {
	f := &w.tile
	w.pickBest(t.plan, f.weights)
	for from := 0; from < t.d; from += kernel.Vector {
		band, to := t.band(from)
		x := f.x.Slice(from, to)
		t.set.Tally(band, &x, w.best[:x.Len], f.weights, from == 0)
	}
}

// close adds the records to the sums.
func (t tallier) close(sums []float64) {
	for from := 0; from < t.d; from += kernel.Vector {
		band, to := t.band(from)
		for k := range t.scores() {
			count, _, first, second := band.Record(k)
			if sums[countsAt+k] += *count; k == len(t.Components) {
				break // noise has no moments
			}
			toFirst, toSecond := t.moments(sums, k)
			for j := range to - from {
				toFirst[from+j] += first[j]
				toSecond[from+j] += second[j]
			}
		}
	}
}
