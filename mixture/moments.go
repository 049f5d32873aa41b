package mixture

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
)

const (
	// simulated is the number of draws behind a moment that has no formula. It gives a
	// correlation to about 0.01.
	simulated = 8192

	// leastVariance is that of a column that a cluster holds at one level or pile, since a
	// Mixture's must be positive. It is relative to the square of the value, if that is above 1.
	leastVariance = 1e-12

	// leastDof stands in for degrees of freedom that leave a Student-t without a variance.
	leastDof = 3

	// widestCovariance is the most columns for which components that have no d × d matrix
	// give their cluster one.
	widestCovariance = 100
)

// Moments returns each cluster's weight, mean and covariance in the data's own units, as a mixture
// with a Gaussian for each cluster. It describes the clusters; it is not the density.
//
// The moments of a category are those of its codes. Low-rank components give only variances,
// beyond two columns. A Student-t with no variance is taken to have three degrees of freedom. Correlations under a transform
// or with piles, and the moments of shares, are simulated from a fixed seed.
func Moments(density Density) (*Mixture, error) {
	if m, ok := density.(*Mixture); ok {
		return m, nil
	}
	c, err := Compose(density)
	if err != nil {
		return nil, err
	}
	d, err := c.unconditional(lists.UpTo(c.Dim()))
	if err != nil {
		return nil, err
	}
	for k := range d.components {
		if p := &d.components[k]; p.dof > 0 && p.dof <= 2 {
			p.dof, p.shape = leastDof, newShape(leastDof)
		}
	}
	structure := c.momentStructure()
	shares := c.terms.shares()[:c.terms.choices()]
	floats.Scale(1/floats.Sum(shares), shares)
	weights, means, covariances := make([]float64, c.count), make([][]float64, c.count), make([][]float64, c.count)
	for cluster, members := range c.members[:c.count] {
		within := lists.Pick(shares, members)
		if weights[cluster] = floats.Sum(within); weights[cluster] == 0 {
			lists.Fill(within, 1)
		}
		means[cluster], covariances[cluster] = d.pool(members, within, structure == Full)
	}
	return build(structure, weights, means, covariances, c.noiseInDataUnits())
}

// momentStructure says whether the clusters' moments are covariances or variances.
func (c *Composite) momentStructure() Structure {
	var elements []element
	if c.numeric != nil {
		elements = c.numeric.elements()
	}
	lowRank := slices.ContainsFunc(elements, func(e element) bool { return len(e.loadings) > 0 })
	correlated := c.IsGrouped() || c.encoding.shares != nil
	if slices.ContainsFunc(elements, element.dense) || lowRank && c.Dim() <= 2 || correlated && !lowRank && c.Dim() <= widestCovariance {
		return Full
	}
	return Diagonal
}

// pool returns the moments of a mixture of components: Σ wₖ μₖ, and Σ wₖ (Σₖ + (μₖ - μ)(μₖ - μ)ᵀ).
func (d *conditioner) pool(members []int, weights []float64, full bool) (mean, covariance []float64) {
	n, total := len(d.targets), 0.0
	mean, covariance, shift := make([]float64, n), make([]float64, n), make([]float64, n)
	if full {
		covariance = make([]float64, n*n)
	}
	for m, k := range members {
		if weights[m] == 0 {
			continue
		}
		total += weights[m]
		share := weights[m] / total
		centre, deviations, correlation := d.momentsOf(k, full)
		floats.AddScaled(mean, share, floats.SubTo(shift, centre, mean))
		for at, before := range covariance {
			i, j, r := at, at, 1.0
			if full {
				i, j, r = at/n, at%n, correlation[at]
			}
			covariance[at] = (1-share)*(before+share*(shift[i]*shift[j])) + share*r*(deviations[i]*deviations[j])
		}
	}
	return mean, covariance
}

// momentsOf returns the means and deviations of component k, and if asked its correlations.
func (d *conditioner) momentsOf(k int, full bool) (means, deviations, correlation []float64) {
	e, n := d.model.encoding, len(d.targets)
	clear(d.weights)
	d.weights[k] = 1
	dense := full && k < len(d.components) && (d.components[k].dense() || len(d.components[k].loadings) > 0)
	curved := slices.ContainsFunc(e.columns, func(c Column) bool { return !c.linear() && !c.IsCategorical() })
	var draws *mat.Dense
	if e.shares != nil || dense && curved {
		draws = mat.NewDense(max(simulated, 2*n), n, nil)
		rng := rand.New(rand.NewPCG(uint64(k), 0))
		for i := range draws.RawMatrix().Rows {
			d.draw(draws.RawRowView(i), rng)
		}
	}
	means, deviations = make([]float64, n), make([]float64, n)
	for j := range n {
		if e.isShare(j) {
			means[j], deviations[j] = stat.MeanStdDev(mat.Col(nil, j, draws), nil)
		} else {
			means[j], deviations[j] = d.univariate(j).moments()
		}
		if e.table[j] >= 0 {
			deviations[j] = max(deviations[j], math.Sqrt(leastVariance)*max(1, math.Abs(means[j])))
		}
	}
	if !full {
		return means, deviations, nil
	}
	correlation = linalg.Dense(slices.Repeat([]float64{1}, n), n)
	switch {
	case draws != nil:
		d.fillSimulated(correlation, draws)
	case dense:
		p := &d.components[k]
		for s, i := range e.numeric {
			for t, j := range e.numeric {
				correlation[i*n+j] = p.entry(s, t) / (p.deviations[s] * p.deviations[t])
			}
		}
	}
	return means, deviations, correlation
}

// fillSimulated sets the correlations among the columns that are not categories.
func (d *conditioner) fillSimulated(correlation []float64, draws *mat.Dense) {
	const shrink = 1 - 1e-9 // shares are exactly collinear

	var r mat.SymDense
	stat.CorrelationMatrix(&r, draws, nil)
	columns := d.model.encoding.columns
	for i, a := range columns {
		for j, b := range columns {
			if i != j && !a.IsCategorical() && !b.IsCategorical() && finite(r.At(i, j)) {
				correlation[i*len(columns)+j] = shrink * r.At(i, j)
			}
		}
	}
}

// noiseInDataUnits returns a box around what the noise can draw, or nil if there is no noise.
func (c *Composite) noiseInDataUnits() *Noise {
	noise, e := c.terms.noise, c.encoding
	if noise == nil {
		return nil
	}
	box := &Noise{Weight: c.terms.share(c.terms.listed), Min: make([]float64, c.Dim()), Max: make([]float64, c.Dim())}
	for j, column := range e.columns {
		switch s := e.slot[j]; {
		case column.IsCategorical():
			box.Min[j], box.Max[j] = e.decode(j, 0, 0)-0.5, e.decode(j, 0, len(c.logTables[e.table[j]])-1)+0.5
		case e.isShare(j):
			box.Max[j] = e.shares.Total
		default:
			box.Min[j], box.Max[j] = column.Transform.Inverse(noise.Min[s]), column.Transform.Inverse(noise.Max[s])
		}
	}
	return box
}
