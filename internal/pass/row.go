package pass

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
)

// ScoreRow fills scores with the scores of x, before normalising and with noise last, and
// returns its log normaliser. If scores is not nil, a complete row allocates nothing.
// Nothing is checked. For many incomplete rows Score is far faster.
func (s *Scorer) ScoreRow(scores, x []float64) (logNormalizer float64) {
	if scores == nil {
		scores = make([]float64, s.scores())
	}
	scores = scores[:s.scores()]
	if s.Family != nil || slices.ContainsFunc(x, math.IsNaN) {
		s.scoreRowAsTile(scores, x)
	} else {
		for k := range s.Components {
			scores[k] = s.Components[k].score(s.Tails, x)
		}
		if s.HasNoise {
			scores[len(s.Components)] = s.Noise
		}
	}
	if s.Hard {
		return slices.Max(scores)
	}
	return floats.LogSumExp(scores)
}

func (c *Component) score(tails Tails, x []float64) float64 {
	if tails == IndependentStudent {
		return c.independentScore(x, c.Mean)
	}
	distance := linalg.Distance(c.Whiten, x, c.Mean)
	if tails == Student {
		return c.Offset - (c.Dof+float64(len(x)))/2*math.Log1p(distance/c.rate())
	}
	return c.Offset - distance/2
}

// independentScore takes one logarithm for as many columns as can be multiplied together.
func (c *Component) independentScore(x, center []float64) float64 {
	const large = 1e100
	sum, excess := 0.0, 0.0 // of logarithms, and of the product over 1
	for j, v := range x {
		z := c.Whiten[j] * (v - center[j])
		if u := z * z / c.Dof; u < large && excess < large {
			excess += u + excess*u
		} else {
			sum, excess = sum+math.Log1p(excess), u
		}
	}
	return c.Offset - (c.Dof+1)/2*(sum+math.Log1p(excess))
}

// borrowLoose returns a worker and a plan for rows that belong to no table. Both must be released.
func borrowLoose(s *Scorer, n, d int) (*worker, *plan) {
	t, w := newData(nil, n, d), borrowWorker()
	w.tile = t.frame(0)
	return w, newPlan(context.Background(), t, s, 1)
}

// scoreRowAsTile scores x as a tile of its own.
func (s *Scorer) scoreRowAsTile(scores, x []float64) {
	w, p := borrowLoose(s, 1, len(x))
	defer p.release()
	defer w.release()
	w.tile.x, w.tile.rowMajor = w.lineSpace.lines(len(x), w.tile.x), x
	p.set.Transpose(w.tile.x, x, len(x), padded(w.indices[:0], 1, kernel.Strip))
	if slices.ContainsFunc(x, math.IsNaN) {
		w.tile.gaps = takeGaps(p.set, w.tile.x)
	}
	if w.score(p); s.Family != nil {
		_ = w.scoreFamily(p) // a NaN shows in the scores
	}
	for k := range scores {
		scores[k] = w.scores.Line(k)[0]
	}
}
