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
	if slices.ContainsFunc(x, math.IsNaN) {
		s.scoreIncompleteRow(scores, x)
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
		return c.Offset - (c.Dof+float64(len(x)))/2*math.Log1p(distance/c.Dof)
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

// scoreIncompleteRow scores x as a tile of its own.
func (s *Scorer) scoreIncompleteRow(scores, x []float64) {
	t := newData(nil, 1, len(x))
	p, w := newPlan(context.Background(), t, s, 1), borrowWorker()
	defer p.release()
	defer w.release()
	w.tile = t.frame(0)
	w.tile.x = w.lineSpace.lines(t.d, w.tile.x)
	p.set.Transpose(w.tile.x, x, t.d, padded(w.indices[:0], 1, kernel.Strip))
	w.tile.gaps = takeGaps(p.set, w.tile.x)
	w.score(p)
	for k := range scores {
		scores[k] = w.scores.Line(k)[0]
	}
}
