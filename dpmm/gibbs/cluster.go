package gibbs

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// A cluster is a set of n rows with its posterior: β = β₀ + n, ν = ν₀ + n, the centre m and
// the scale Ψ. Up to terms that no partition changes, its log evidence is
//
//	g(ν) - d/2 log β - ν/2 log |Ψ + nR|
//
// and a row's score is the change in that when the row joins.
type cluster struct {
	*model
	rows.Moments
	index int // in the chain's list

	centre []float64

	// These hold Ψ + (n-1)R, Ψ + nR and Ψ + (n+1)R. Without rounding they are one factor.
	fewer, now, more *factor

	join, stay student

	// scores are those of join for the tile of rows that scored names, or for none if it is -1.
	// Beside them are the rows' -|W(x - m)|²/2.
	scores, exponents [kernel.Strip]float64
	scored            int

	// stretch is the most by which a squared distance under fewer can exceed that under more.
	stretch float64
}

// A student gives a row the score offset - power · log(|Ψ + c δδᵀ| / |Ψ|).
type student struct {
	offset, power, c float64
	factor           *factor
}

func (s *student) score(x, centre []float64) float64 {
	return s.offset - s.power*s.factor.logRatio(s.c, x, centre)
}

// newCluster returns an empty cluster, whose factors are not used if it is tied.
func (m *model) newCluster() *cluster {
	c := m.newSketch()
	if m.rounding != nil && !m.tied {
		c.fewer, c.more = newFactor(m.form, m.d), newFactor(m.form, m.d)
	}
	return c
}

// newSketch returns an empty cluster for a proposal. It has one factor, even in a tied model,
// so its scores are only near the true ones.
func (m *model) newSketch() *cluster {
	f := newFactor(m.form, m.d)
	return &cluster{model: m, Moments: m.noRows(), centre: make([]float64, m.d), fewer: f, now: f, more: f}
}

// add puts a row into the moments, or with the sign -1 takes it out.
func (c *cluster) add(x []float64, sign float64) { c.Add(rows.Moments{Count: 1, Mean: x}, sign) }

func (c *cluster) empty() {
	c.Count = 0
	clear(c.Scatter)
	copy(c.Mean, c.prior.Mean)
}

// shift returns the c for which adding a row, or with the sign -1 removing one, adds
// c (x - m)(x - m)ᵀ to Ψ.
func (c *cluster) shift(sign float64) float64 {
	beta := c.prior.MeanPrecision
	return sign * (beta + c.Count) / (beta + (c.Count + sign))
}

// addScale adds what the cluster contributes to Ψ (10.62) to the lower triangle of the model's scratch scale.
func (c *cluster) addScale() {
	delta := floats.SubTo(c.delta, c.Mean, c.prior.Mean)
	weight := c.Count * c.prior.MeanPrecision / (c.Count + c.prior.MeanPrecision)
	if c.form != priors.Full {
		for j, v := range delta {
			c.scale[j] += c.Scatter[j] + weight*v*v
		}
		return
	}
	for i, v := range delta {
		v *= weight
		lower, scatter := c.scale[i*c.d:][:i+1], c.Scatter[i*c.d:][:i+1]
		for j, u := range delta[:i+1] {
			lower[j] += scatter[j] + v*u
		}
	}
}

// factorize sets f to Ψ + copies·R, in O(d³) for a full scale.
func (c *cluster) factorize(f *factor, copies float64) bool {
	copy(c.scale, c.prior.Precision.Scale())
	c.addScale()
	if c.rounding != nil {
		linalg.AddDiagonal(c.scale, copies, c.rounding)
	}
	return f.set(c.scale)
}

// refactor computes the factors from the moments.
func (c *cluster) refactor() bool {
	return c.factorize(c.now, c.Count) &&
		(c.more == c.now || c.factorize(c.more, c.Count+1) && c.factorize(c.fewer, max(0, c.Count-1)))
}

// prepare brings the centre and the scores up to date with the moments and the factors. The
// scores include the prior's log(n - σ), but not the weight of opening an empty cluster.
func (c *cluster) prepare(shared *factor) {
	n := c.Count
	pull := c.prior.MeanPrecision / (c.prior.MeanPrecision + n)
	for j, m := range c.prior.Mean {
		c.centre[j] = c.Mean[j] + pull*(m-c.Mean[j])
	}
	c.scored = -1
	if shared != nil {
		c.join = student{c.seat(n), (c.prior.Precision.Dof() + float64(c.n)) / 2, c.shift(1), shared}
		return
	}
	nu := c.prior.Precision.Dof() + n
	c.join = student{c.gain(n) + (nu*c.now.logDet-(nu+1)*c.more.logDet)/2, (nu + 1) / 2, c.shift(1), c.more}
	if n > 1 {
		// A row's score in its own cluster, as if it had been taken out first.
		c.stay = student{c.gain(n-1) + ((nu-1)*c.fewer.logDet-nu*c.now.logDet)/2, -(nu - 1) / 2, c.shift(-1), c.fewer}
		c.stretch = min((n+1)/(n-1), expAbove(c.more.logDet-c.fewer.logDet))
	}
}

// update adds a row or, with the sign -1, removes one. It reports false if that could not
// be done accurately.
func (c *cluster) update(x []float64, sign float64, shared *factor) (ok bool) {
	shift := c.shift(sign)
	c.add(x, sign)
	rankOne := func(f *factor) bool { return f.rankOne(shift, x, c.centre) }
	switch {
	case c.Count == 0: // m is x but for β₀, so x - m has few digits: undo the join instead
		c.empty()
		return shared == nil || shared.rankOne(-c.shift(1), x, c.prior.Mean)
	case shared != nil:
		ok = rankOne(shared)
	case c.form != priors.Full: // these take only O(d)
		ok = c.refactor()
	case c.more == c.now:
		ok = rankOne(c.now)
	case sign > 0: // R has full rank, but two of the three multiples of it are there already
		c.fewer, c.now, c.more = c.now, c.more, c.fewer
		ok = rankOne(c.fewer) && rankOne(c.now) && c.factorize(c.more, c.Count+1)
	default:
		c.fewer, c.now, c.more = c.more, c.fewer, c.now
		ok = rankOne(c.more) && rankOne(c.now) && c.factorize(c.fewer, c.Count-1)
	}
	c.prepare(shared)
	return ok
}
