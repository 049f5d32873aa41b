package grouping

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
)

// tiled reports, for each component, whether its shape is more likely one cluster in pieces
// than Gaussian clusters that overlap. Pieces come in numbers, and are flat-topped or lopsided.
// In many columns they are rare, as a fit cannot afford them.
func (s *scene) tiled(shapes partition) []bool {
	k := len(s.parts)
	pieces, flat, lopsided := make([]float64, k), make([]float64, k), make([]float64, k)
	for c, shape := range shapes {
		if p := &s.parts[c]; p.count > fewRows {
			kurtosis, skewness := s.misfit(p)
			pieces[shape]++
			flat[shape] += min(max(-kurtosis, -kurtosisCap), 3)
			lopsided[shape] += min(skewness-1, 2)
		}
	}
	everywhere := floats.Sum(flat) / math.Sqrt(max(floats.Sum(pieces), 1))
	tiled := make([]bool, k)
	for c, shape := range shapes {
		m := max(pieces[shape], 1)
		odds := tilingOdds + piecesGain*math.Log(max(m/2, 1)) - columnsLoss*math.Log(max(float64(s.dim)/2, 1)) +
			(flatGain*flat[shape]+lopsidedGain*lopsided[shape])/math.Sqrt(m) + everywhereGain*everywhere
		tiled[c] = odds > 0
	}
	return tiled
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
	return (fourth - n*d*(d+2)*(n-1)/(n+1)) / math.Sqrt(8*d*(d+2)*squares), floats.Dot(third, third) / (2 * d * (d + 2) * squares)
}
