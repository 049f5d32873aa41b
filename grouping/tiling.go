package grouping

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

// A tally sums up the components of a shape, leaving out those of few rows.
type tally struct {
	pieces, rows float64
	flat         float64 // how far the pieces' kurtosis falls short of a Gaussian's, in standard scores
	skewness     float64
	worst        float64 // the highest cost of a seam
	hill         bool    // some seam is a slope
}

func (t *tally) add(p *part) {
	if p.count > fewRows {
		t.pieces, t.rows = t.pieces+1, t.rows+p.count
		t.flat, t.skewness = t.flat+max(-p.kurtosis, 0), t.skewness+p.skewness
	}
}

// flatness pools the scores by Stouffer's rule.
func (t *tally) flatness() float64 { return t.flat / math.Sqrt(max(t.pieces, 1)) }

// tiled reports, for each component, whether its shape is more likely one cluster in pieces
// than several clusters that overlap. plain is the number of seams that are beyond doubt.
func (s *scene) tiled(shapes lists.Groups, sewn []seam, plain int) []bool {
	var all tally
	tallies := make([]tally, len(shapes))
	for k, shape := range shapes {
		all.add(&s.parts[k])
		tallies[shape].add(&s.parts[k])
	}
	for _, m := range sewn {
		if t := &tallies[shapes[m.a]]; !m.nested {
			t.worst, t.hill = max(t.worst, m.cost), t.hill || m.slope
		}
	}
	table := tilingOdds + plainGain*min(float64(plain)/max(all.pieces, 1), 1) + everywhereGain*min(all.flatness(), clearlyFlat)
	if s.dim > 2 {
		table -= solidLoss + columnsLoss*math.Log(float64(s.dim)/2)
	}
	tiled := make([]bool, len(shapes))
	for k, shape := range shapes {
		t := tallies[shape]
		odds := table + piecesGain*math.Log(max(t.pieces/2, 1)) +
			flatGain*t.flatness() + math.Log(0.5+t.skewness/max(t.pieces, 1)) -
			shareLoss*t.rows/max(all.rows, 1) - worstLoss*t.worst
		tiled[k] = odds > 0 || t.hill
	}
	return tiled
}

// looksGaussian reports whether the kurtosis of the components, taken together, is a Gaussian's,
// and they have rows enough to tell.
func (s *scene) looksGaussian() bool {
	var sum, count, rows float64
	for _, p := range s.parts {
		if p.count > fewRows {
			sum, count, rows = sum+p.kurtosis, count+1, rows+p.count
		}
	}
	return rows >= rowsPerColumn*float64(s.dim)*count && math.Abs(sum) <= clearMisfit*math.Sqrt(count)
}

// misfit compares the rows of a component with a Gaussian. With z a whitened row, kurtosis is
// Mardia's Σ|z|⁴ as a standard score, and skewness is |Σ z |z|²|² over its expected value.
func (s *scene) misfit(p *part) (kurtosis, skewness float64) {
	w, _ := s.whiten(p.covariance, 0)
	centred, third := make([]float64, s.dim), make([]float64, s.dim)
	var second, fourth float64
	for i, row := range p.rows {
		x := s.x.RawRowView(row)
		square := linalg.Distance(w, x, p.mean)
		second, fourth = second+p.shares[i]*square, fourth+p.shares[i]*square*square
		linalg.AddScaled(third, p.shares[i]*square, floats.SubTo(centred, x, p.mean))
	}
	n, squares := p.count, floats.Dot(p.shares, p.shares)
	d := max(second/n, 1) // the dimension that the rows fill
	third = linalg.Times(w, third)
	kurtosis = (fourth - n*d*(d+2)*(n-1)/(n+1)) / math.Sqrt(8*d*(d+2)*squares)
	return min(max(kurtosis, -largestScore), largestScore), floats.Dot(third, third) / (2 * d * (d + 2) * squares)
}
