package grouping

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/linalg"
)

// judge lowers the limits of each shape that is more likely several clusters than one in pieces.
func (s *scene) judge(shapes partition, sewn []seam, plain int, limits []float64) (lowered bool) {
	k := len(s.parts)
	worst := slices.Repeat([]float64{math.Inf(-1)}, k)
	for _, m := range sewn {
		if g := shapes[m.a]; !m.nested {
			worst[g] = max(worst[g], m.cost)
		}
	}
	if math.IsInf(floats.Max(worst), -1) {
		return false
	}
	pieces, flat, lopsided, rows := make([]float64, k), make([]float64, k), make([]float64, k), make([]float64, k)
	for c, shape := range shapes {
		if p := &s.parts[c]; p.count > fewRows {
			if !p.measured {
				p.kurtosis, p.skewness = s.misfit(p)
				p.measured = true
			}
			pieces[shape]++
			flat[shape] += min(max(-p.kurtosis, -kurtosisCap), 3)
			lopsided[shape] += p.skewness
			rows[shape] += p.count
		}
	}
	all := max(floats.Sum(pieces), 1)
	for c, shape := range shapes {
		m := max(pieces[shape], 1)
		odds := tilingOdds + piecesGain*math.Log(max(m/2, 1)) - columnsLoss*math.Log(max(float64(s.dim)/2, 1)) +
			flatGain*flat[shape]/math.Sqrt(m) + lopsidedGain*math.Log(lopsided[shape]/m+0.5) + everywhereGain*min(floats.Sum(flat)/math.Sqrt(all), flatCap) -
			shareLoss*rows[shape]/floats.Sum(s.weights) + plainGain*min(float64(plain)/all, 1) + sizeGain*math.Log(max(rows[shape], 10)/m/100)
		if s.dim > 2 {
			odds -= solidLoss
		}
		if odds < worstLoss*worst[shape] && !math.IsInf(worst[shape], -1) {
			limits[c], lowered = worst[shape], true
			if recurse == 0 {
				limits[c] = math.Inf(-1)
			}
		}
	}
	return lowered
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
