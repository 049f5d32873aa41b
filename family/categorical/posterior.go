package categorical

import (
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// A learned prior is centred on the column's overall shares. Its strength, the sum of its
// concentrations, says how alike the components are there. For a column that has nothing to do
// with the clusters it grows, until that column costs them next to nothing.
const (
	// leastStrength keeps a pure component from being certain: it is worth one row.
	leastStrength = 1.0

	// mostStrength is where the components are as good as equal.
	mostStrength = 4096.0

	strengthStep = 2.0 // the factor between the strengths that are tried
)

// A Prior has a Dirichlet for each column, which all components share.
type Prior []priors.Dirichlet

// Levels returns the number of levels of each column.
func (p Prior) Levels() Levels {
	levels := make(Levels, len(p))
	for c, dirichlet := range p {
		levels[c] = len(dirichlet)
	}
	return levels
}

// A Posterior is q(θ): a Dirichlet for each component and column.
type Posterior struct {
	Prior  Prior
	Counts [][][]float64 // of each component's rows at each level of each column
}

// NewPosterior returns the posterior after each component's rows, whose last Sums count the levels.
func NewPosterior(levels Levels, prior Prior, moments []rows.Moments) *Posterior {
	q := &Posterior{Prior: prior}
	for _, m := range moments {
		counts := slices.Clone(m.Sums[len(m.Sums)-levels.Size():])
		for level, count := range counts {
			counts[level] = max(count, 0) // an extrapolated count may be just below
		}
		q.Counts = append(q.Counts, levels.Split(counts))
	}
	return q
}

// Learn raises the evidence of the counts over the prior. It begins from q's prior, if it has one.
func (q *Posterior) Learn() {
	learned := make(Prior, len(q.Counts[0]))
	for c := range learned {
		// Half a row more at each level, so that none is impossible.
		shares := slices.Repeat([]float64{0.5}, len(q.Counts[0][c]))
		for _, counts := range q.Counts {
			floats.Add(shares, counts[c])
		}
		floats.Scale(1/floats.Sum(shares), shares)
		strength, best := leastStrength, priors.Dirichlet(shares)
		if q.Prior != nil {
			strength, best = floats.Sum(q.Prior[c]), q.Prior[c]
		}
		reached := q.logEvidence(c, best)
		for _, step := range []float64{strengthStep, 1 / strengthStep} {
			improved := false
			for next := strength * step; next > leastStrength*0.99 && next < mostStrength*1.01; next *= step {
				rival := priors.Dirichlet(floats.ScaleTo(make([]float64, len(shares)), next, shares))
				evidence := q.logEvidence(c, rival)
				if evidence <= reached+1e-9 {
					break
				}
				best, reached, improved = rival, evidence, true
			}
			if improved {
				break
			}
		}
		learned[c] = best
	}
	q.Prior = learned
}

func (q *Posterior) logEvidence(column int, prior priors.Dirichlet) (sum float64) {
	for _, counts := range q.Counts {
		sum += prior.LogEvidence(counts[column])
	}
	return sum
}

// Tables returns E[log θ] for the E-step, and KL(q ‖ prior).
func (q *Posterior) Tables() (tables Tables, kl float64) {
	for _, counts := range q.Counts {
		table := make([][]float64, len(counts))
		for c, prior := range q.Prior {
			// KL = Σ n E[log θ] - log evidence, for a conjugate posterior.
			table[c] = prior.Update(counts[c]).ExpectedLog()
			kl += floats.Dot(counts[c], table[c]) - prior.LogEvidence(counts[c])
		}
		tables = append(tables, table)
	}
	return tables, kl
}

// Predictive returns the probability of each level of each column for a new row of component k.
// A component past the last has seen no rows.
func (q *Posterior) Predictive(k int) [][]float64 {
	table := make([][]float64, len(q.Prior))
	for c, dirichlet := range q.Prior {
		if k < len(q.Counts) {
			dirichlet = dirichlet.Update(q.Counts[k][c])
		}
		table[c] = dirichlet.Mean()
	}
	return table
}

// Columns returns the prior's columns for a density, with each level named by its code.
func (p Prior) Columns() []mixture.Column {
	columns := make([]mixture.Column, len(p))
	for c, dirichlet := range p {
		for code := range dirichlet {
			columns[c].Levels = append(columns[c].Levels, strconv.Itoa(code))
		}
	}
	return columns
}
