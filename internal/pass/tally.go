package pass

import "github.com/gmm/gmm/internal/kernel"

// Tallies add up a block whose rows each go to one score. Going row by row then takes no longer
// for many components than for few. There is a record for each score in each band of
// kernel.Vector columns.
type tallies []float64

// band returns the records of the band that begins at a column, and the column after it.
func (t tallies) band(s *summation, from int) (_ kernel.Tallies, to int) {
	size := s.scores() * kernel.TallySize
	return kernel.Tallies(t[from/kernel.Vector*size:][:size]), min(from+kernel.Vector, s.d)
}

func (w *worker) openTallies(s *summation) tallies {
	t := tallies(w.tallySpace.take(ceilDiv(s.d, kernel.Vector) * s.scores() * kernel.TallySize))
	clear(t)
	for from := 0; from < s.d; from += kernel.Vector {
		band, to := t.band(s, from)
		for k := range s.Components {
			if center := s.center(k); center != nil {
				_, dst, _, _ := band.Record(k)
				copy(dst, center[from:to])
			}
		}
	}
	return t
}

// add adds the worker's tile.
func (t tallies) add(s *summation, w *worker) {
	f := &w.tile
	w.pickBest(s.plan, f.weights)
	for from := 0; from < s.d; from += kernel.Vector {
		band, to := t.band(s, from)
		x := f.x.Slice(from, to)
		s.set.Tally(band, &x, w.best[:x.Len], f.weights, from == 0)
	}
}

// close adds the records to the sums.
func (t tallies) close(s *summation, sums []float64) {
	for from := 0; from < s.d; from += kernel.Vector {
		band, to := t.band(s, from)
		for k := range s.scores() {
			count, _, first, second := band.Record(k)
			sums[countsAt+k] += *count
			if k == len(s.Components) {
				break // noise has no moments
			}
			toFirst, toSecond := s.moments(sums, k)
			for j := range to - from {
				toFirst[from+j] += first[j]
				toSecond[from+j] += second[j]
			}
		}
	}
}
