package mle

import (
	"cmp"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

const (
	// leastVariation is the variance, as a share of the floor, below which the data count as
	// not varying in a direction, as along a constant or collinear column.
	leastVariation = 1e-2

	// collapseCost, in nats, lets a sound fit win against a collapsed one that is about as good.
	// A few stray rows pay strayCost more for each column, for what they save by having a
	// mean of their own.
	collapseCost = 10.0
	strayCost    = 4

	// thinAllowance, in nats for each row and floored direction, is left to a cluster that
	// stands apart but has too few rows to span the columns. Without it, the cluster would lose
	// to a sound component that borrows rows from elsewhere and overfits them.
	thinAllowance = 3
)

// collapse returns the components that sit on the floor in a direction in which the data as
// a whole do vary, and the log-likelihood that they owe to it: what they would lose if their
// rows had the mixture's pooled covariance in the floored directions.
func (r *rule) collapse(p *parameters, components []pass.Component, groups []rows.Moments) (collapsed []int, discount float64) {
	var pooled []float64
	for k := range p.weights {
		// The floor gives each of these directions the variance 1.
		floored, count := p.covariances.Factors[k].Floored, groups[k].Count/r.rowWeight
		varies := func(u []float64) bool {
			return linalg.Dot(u, linalg.Times(r.total.Scatter, u)) > leastVariation*r.total.Count
		}
		if !slices.ContainsFunc(floored, varies) {
			continue
		}
		if pooled == nil {
			pooled = cmp.Or(r.around, p).pooled()
		}
		directions := float64(len(floored))
		credit := (directions + logVolume(pooled, floored)) / 2
		d, cost := float64(len(p.means[k])), collapseCost
		switch thin := count < d+0.5; {
		case thin && count > 2.5 && len(pooled) > len(p.means[k]) && engine.StandsApart(components, k):
			credit = max(0, credit-thinAllowance*directions)
		case thin:
			cost += strayCost * d
		}
		collapsed, discount = append(collapsed, k), discount+count*credit+cost*min(count, 1)
	}
	return collapsed, discount * r.rowWeight
}

// logVolume returns log |I + UᵀmU|, which depends only on the span of the directions U.
func logVolume(m []float64, directions [][]float64) (sum float64) {
	n := len(directions)
	if len(m) == len(directions[0]) { // a diagonal m goes with directions along the axes
		for _, u := range directions {
			sum += math.Log1p(linalg.Dot(u, linalg.Times(m, u)))
		}
		return sum
	}
	projected := make([]float64, n*n)
	for i, u := range directions {
		mu := linalg.Times(m, u)
		for j, v := range directions[:i+1] {
			projected[i*n+j] = linalg.Dot(v, mu)
		}
		projected[i*n+i] += 1 + 1e-12*projected[i*n+i] // more than its rounding error
		sum += math.Log(projected[i*n+i])
	}
	if _, logDet, ok := linalg.Whiten(projected, n); ok {
		return logDet
	}
	return sum // Hadamard's bound
}
