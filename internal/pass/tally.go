package pass

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
)

// tallyColumns is how many columns are tallied at a time, so that their sums stay in the
// first cache.
const tallyColumns = 32

// openTallies returns empty sums for a block whose rows each go to one component. Adding row
// by row then takes no longer for many components than for few. There are sums for each
// band of tallyColumns.
func (w *worker) openTallies(s *sweep) []kernel.Tallies {
	data := w.tallySpace.take(ceilDiv(s.d, tallyColumns) * s.scores() * kernel.TallySize(min(roundUp(s.d, kernel.Vector), tallyColumns)))
	w.tallies = w.tallies[:0]
	for from := 0; from < s.d; from += tallyColumns {
		d := roundUp(min(tallyColumns, s.d-from), kernel.Vector)
		band := kernel.Tallies{Data: data[:s.scores()*kernel.TallySize(d)], D: d}
		clear(band.Data)
		for k := range s.Components {
			if center := s.center(k); center != nil {
				_, to, _, _ := band.Record(k)
				copy(to, center[from:])
			}
		}
		w.tallies, data = append(w.tallies, band), data[len(band.Data):]
	}
	return w.tallies
}

// tallyTile transposes the tile in parts that fit the first cache, and adds up their rows.
func (w *worker) tallyTile(s *sweep, tallies []kernel.Tallies) {
	const partValues = 1024
	f := &w.tile
	w.pickBest(s.plan, f.weights)
	for b, band := range tallies {
		x := f.x.Slice(b*tallyColumns, min((b+1)*tallyColumns, s.d))
		step := partValues / band.D &^ (kernel.Vector - 1)
		for from := 0; from < f.rows; from += step {
			to := min(from+step, f.x.Len)
			part := kernel.Lines{Data: x.Data[from:], Stride: x.Stride, Count: x.Count, Len: to - from}
			s.set.Tally(band, w.rowsOf(s.set, part, &w.tileRowSpace), w.best[from:to], f.weights[from:to])
		}
	}
}

func (s *sweep) closeTallies(tallies []kernel.Tallies, sums []float64) {
	for k := range s.scores() {
		count, _, _, _ := tallies[0].Record(k)
		sums[countsAt+k] += count
	}
	for k := range s.Components {
		toFirst, toSecond := s.moments(sums, k)
		for b, band := range tallies {
			from, to := b*tallyColumns, min((b+1)*tallyColumns, s.d)
			_, _, first, second := band.Record(k)
			floats.Add(toFirst[from:to], first[:to-from])
			floats.Add(toSecond[from:to], second[:to-from])
		}
	}
}
