package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/vb"
)

// A Table is the result of a sweep.
type Table struct {
	Method     string
	Criterion  Criterion
	Structures []mixture.Structure
	Components []int // ascending
	Folds      int   // zero without cross-validation

	// Cells has every number of components for the first structure, then for the second,
	// and so on.
	Cells []Cell

	// Best is the winner under Criterion. It is nil if no fit is sound.
	Best *Cell

	// Warnings are about the choice. Those about a model are in its Fit.
	Warnings []string
}

// A Cell is one model of a sweep. A score that does not apply, was left out or could not be
// computed is NaN.
type Cell struct {
	Structure  mixture.Structure
	Components int // for vb and dpmm, the most that the fit could use

	Fit       fit.Result // an *mle.Result or a *vb.Result; nil if the fit failed
	Err       error      // why it failed
	Collapsed bool       // some variance sits on the floor, so the scores are not to be trusted

	// Overfitted marks a maximum-likelihood fit with so many parameters for the numbers in the
	// data that it can score well by chance, or one that leads only by a few rows that lie close.
	Overfitted bool

	Parameters    int
	LogLikelihood float64
	AIC, BIC, ICL float64
	SABIC         float64 // BIC with (N + 2)/24 in place of N (Sclove 1987)
	ELBO          float64

	// CrossValidated is the mean log density of held-out rows, in nats per row. Its standard
	// error is from the spread between the folds.
	CrossValidated, CrossValidatedStdErr float64

	Silhouette float64

	Classification *Classification // nil until Table.Classify
}

// newCell returns the cell of a fit or of a failure.
func newCell(model mle.Model, result fit.Result, err error) Cell {
	none := math.NaN()
	c := Cell{
		Structure: model.Covariance, Components: model.Components, Err: err,
		LogLikelihood: none, AIC: none, BIC: none, ICL: none, SABIC: none, ELBO: none,
		CrossValidated: none, CrossValidatedStdErr: none, Silhouette: none,
	}
	if err != nil {
		return c
	}
	c.Fit, c.LogLikelihood = result, result.Common().LogLikelihood
	switch r := result.(type) {
	case *mle.Result:
		c.Parameters, c.AIC, c.BIC, c.ICL, c.Collapsed = r.Parameters, r.AIC, r.BIC, r.ICL, len(r.Collapsed) > 0
		c.SABIC = r.BIC + float64(r.Parameters)*math.Log((r.Weight+2)/(24*r.Weight))
	case *vb.Result:
		used, d := r.Mixture.Len(), r.Mixture.Dim()
		c.Parameters, c.ELBO = used-1+used*d+c.Structure.Parameters(used, d), r.ELBO.Total
		if r.LowRank != nil {
			c.Parameters = lowrank.Parameters(r.LowRank)
		}
		// The other cells say what more components would do.
		r.Warnings = slices.DeleteFunc(r.Warnings, func(w fit.Warning) bool { return w.Kind == fit.ComponentLimit })
	}
	return c
}

// Value returns the cell's score under a criterion.
func (c *Cell) Value(criterion Criterion) float64 {
	switch criterion {
	case AIC:
		return c.AIC
	case BIC:
		return c.BIC
	case ICL:
		return c.ICL
	case ELBO:
		return c.ELBO
	case CrossValidation:
		return c.CrossValidated
	case MeanSilhouette:
		return c.Silhouette
	}
	return math.NaN()
}

// Sound reports whether the cell may be chosen: its fit did not fail, collapse or overfit.
func (c *Cell) Sound() bool { return c.Err == nil && !c.Collapsed && !c.Overfitted }

// Used returns the number of components in the fitted mixture, which for vb and dpmm may be
// less than Components. It is zero if the fit failed.
func (c *Cell) Used() int {
	if c.Fit == nil {
		return 0
	}
	return c.Fit.Common().Mixture.Len()
}

// String names the model.
func (c *Cell) String() string { return fmt.Sprintf("%s, K = %d", c.Structure, c.Components) }

// Cell returns the cell of a model, or nil if the sweep had none.
func (t *Table) Cell(structure mixture.Structure, components int) *Cell {
	for i := range t.Cells {
		if c := &t.Cells[i]; c.Components == components && sameStructure(c.Structure, structure) {
			return c
		}
	}
	return nil
}

// Ranking returns the sound cells that have a score under the criterion, the best first.
// Of those that tie with the best, the one with the fewest components and parameters leads.
func (t *Table) Ranking(criterion Criterion) []*Cell {
	var ranking []*Cell
	for _, c := range t.fitted() {
		if c.Sound() && !math.IsNaN(c.Value(criterion)) {
			ranking = append(ranking, c)
		}
	}
	if ranking == nil {
		return nil
	}
	slices.SortStableFunc(ranking, func(a, b *Cell) int { return cmp.Compare(criterion.loss(a), criterion.loss(b)) })

	// Cells can be one model under two names, and then differ only by how far they converged.
	tie := 1e-2
	if criterion == CrossValidation || criterion == MeanSilhouette {
		tie = 1e-9
	}
	tied := 1
	for tied < len(ranking) && criterion.loss(ranking[tied]) <= criterion.loss(ranking[0])+tie {
		tied++
	}
	slices.SortFunc(ranking[:tied], func(a, b *Cell) int {
		return cmp.Or(a.Components-b.Components, a.Parameters-b.Parameters,
			slices.Index(t.Structures, a.Structure)-slices.Index(t.Structures, b.Structure))
	})
	return ranking
}

// Choose returns the winner under any criterion, or nil if no sound cell has a score.
func (t *Table) Choose(criterion Criterion) *Cell {
	if ranking := t.Ranking(criterion); ranking != nil {
		return ranking[0]
	}
	return nil
}

// Curve returns a structure's score for each of Components, with NaN where the fit may not
// be chosen.
func (t *Table) Curve(structure mixture.Structure, criterion Criterion) []float64 {
	curve := slices.Repeat([]float64{math.NaN()}, len(t.Components))
	for i, k := range t.Components {
		if c := t.Cell(structure, k); c != nil && c.Sound() {
			curve[i] = c.Value(criterion)
		}
	}
	return curve
}

// fitted returns the cells that have a fit.
func (t *Table) fitted() (cells []*Cell) {
	for i := range t.Cells {
		if t.Cells[i].Err == nil {
			cells = append(cells, &t.Cells[i])
		}
	}
	return cells
}
