package compare

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// Match pairs the components of two mixtures so that the sum of their Bhattacharyya
// distances is least. Component k of a goes with component partner[k] of b, or with none
// (-1) if b has too few. The units of the columns play no part, nor do weights and noise.
func Match(a, b *mixture.Mixture) (partner []int, err error) { return matchWeighted(a, b, nil) }

// matchWeighted is Match with a weight on the distance of each component of a. Nil weights are all 1.
func matchWeighted(a, b *mixture.Mixture, weights []float64) (partner []int, err error) {
	if a == nil || b == nil {
		return nil, errors.New("two mixtures are needed")
	}
	if a.Dim() != b.Dim() {
		return nil, fmt.Errorf("the mixtures have %d and %d columns", a.Dim(), b.Dim())
	}
	diagonal := a.Structure().AxisAligned() && b.Structure().AxisAligned()
	from, to := gaussiansOf(a, diagonal), gaussiansOf(b, diagonal)
	cost := mat.NewDense(len(from), len(to), nil)
	cost.Apply(func(i, j int, _ float64) float64 { return lists.Weight(weights, i) * from[i].bhattacharyya(to[j]) }, cost)
	if len(from) <= len(to) {
		return assignRows(cost), nil
	}
	partner = slices.Repeat([]int{-1}, len(from))
	for j, i := range assignRows(mat.DenseCopyOf(cost.T())) {
		partner[i] = j
	}
	return partner, nil
}

type gaussian struct {
	mean, covariance []float64
	logDet           float64
}

func gaussiansOf(m *mixture.Mixture, diagonal bool) []gaussian {
	_, means, covariances := m.Parameters()
	gaussians := make([]gaussian, len(means))
	for k, covariance := range covariances {
		if !diagonal {
			covariance = linalg.Dense(covariance, m.Dim())
		}
		_, logDet, _ := linalg.Whiten(covariance, m.Dim()) // a Mixture has checked it
		gaussians[k] = gaussian{means[k], covariance, logDet}
	}
	return gaussians
}

// bhattacharyya returns δᵀΣ⁻¹δ/8 + ½ log(|Σ|/√(|Σ₁||Σ₂|)), where Σ = (Σ₁ + Σ₂)/2.
func (g gaussian) bhattacharyya(h gaussian) float64 {
	const farthest = 1e300 // so that sums of distances stay finite
	average := floats.ScaleTo(make([]float64, len(g.covariance)), 0.5, g.covariance)
	floats.AddScaled(average, 0.5, h.covariance)
	w, logDet, ok := linalg.Whiten(average, len(g.mean))
	if ok {
		if distance := linalg.Distance(w, g.mean, h.mean)/8 + logDet/2 - (g.logDet+h.logDet)/4; distance < farthest {
			return distance
		}
	}
	return farthest
}

// assignRows gives each row a column of its own, at the least total cost. There must be no
// more rows than columns. This is the Hungarian method: each new row enters along the
// shortest augmenting path, under costs that dual prices keep from being negative.
func assignRows(cost *mat.Dense) (columnOf []int) {
	rows, columns := cost.Dims()
	columnOf = slices.Repeat([]int{-1}, rows)
	rowOf := slices.Repeat([]int{-1}, columns)
	rowPrice, columnPrice := make([]float64, rows), make([]float64, columns)
	for entering := range rows {
		distance := slices.Repeat([]float64{math.Inf(1)}, columns)
		reachedFrom, settled := make([]int, columns), make([]bool, columns)
		end, length := -1, 0.0
		for row := entering; row >= 0; row = rowOf[end] {
			end = -1
			for j, c := range cost.RawRowView(row) {
				if settled[j] {
					continue
				}
				if via := length + c - rowPrice[row] - columnPrice[j]; via < distance[j] {
					distance[j], reachedFrom[j] = via, row
				}
				if end < 0 || distance[j] < distance[end] {
					end = j
				}
			}
			settled[end], length = true, distance[end]
		}
		rowPrice[entering] += length
		for j, row := range rowOf {
			if settled[j] && row >= 0 {
				rowPrice[row] += length - distance[j]
				columnPrice[j] -= length - distance[j]
			}
		}
		for end >= 0 {
			row := reachedFrom[end]
			rowOf[end] = row
			columnOf[row], end = end, columnOf[row]
		}
	}
	return columnOf
}
