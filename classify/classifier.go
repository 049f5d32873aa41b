package classify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// MaxClasses is the most classes that a classifier may have.
const MaxClasses = 1000

// A Class is one of the answers that a classifier can give.
type Class struct {
	Name    string
	Prior   float64             // its probability before a row is seen
	Density *mixture.Predictive // of its rows, in the classifier's columns
	LowRank *mixture.LowRank    // in place of Density, for low-rank covariances
}

// Model returns whichever density the class has, or nil.
func (c Class) Model() mixture.Density {
	switch {
	case c.LowRank != nil:
		return c.LowRank
	case c.Density != nil:
		return c.Density
	}
	return nil
}

// A Classifier gives the probability of each class for a row. It is safe for concurrent use.
type Classifier struct {
	classes []Class
	dim     int
	columns []int
	threads int
}

// New returns the classifier for rows of dim columns, of which the densities describe the
// given ones, in ascending order. The priors sum to 1.
func New(classes []Class, dim int, columns []int) (*Classifier, error) {
	switch {
	case len(classes) == 0 || len(classes) > MaxClasses:
		return nil, fmt.Errorf("%d classes: there must be from 1 to %d", len(classes), MaxClasses)
	case dim > rows.MaxColumns:
		return nil, fmt.Errorf("%d columns are past the limit of %d", dim, rows.MaxColumns)
	case len(columns) == 0 || !slices.IsSorted(columns) || len(slices.Compact(slices.Clone(columns))) != len(columns) ||
		columns[0] < 0 || columns[len(columns)-1] >= dim:
		return nil, fmt.Errorf("the columns in use must be some of 0 to %d, in ascending order", dim-1)
	}
	total, seen := 0.0, map[string]bool{}
	for _, class := range classes {
		switch {
		case class.Name == "" || seen[class.Name]:
			return nil, fmt.Errorf("the class name %q is empty or repeated", class.Name)
		case !(class.Prior >= 0):
			return nil, fmt.Errorf("class %q has the prior %g, which is no probability", class.Name, class.Prior)
		case class.Model() == nil || class.Model().Dim() != len(columns):
			return nil, fmt.Errorf("class %q needs a density in %d columns", class.Name, len(columns))
		}
		total, seen[class.Name] = total+class.Prior, true
	}
	if math.Abs(total-1) > 1e-6 {
		return nil, fmt.Errorf("the class priors sum to %g, not 1", total)
	}
	return &Classifier{classes: slices.Clone(classes), dim: dim, columns: slices.Clone(columns)}, nil
}

// Classes returns the classes. Those of a fitted classifier are in order of name.
func (c *Classifier) Classes() []Class { return slices.Clone(c.classes) }

// Dim returns the number of columns in a row.
func (c *Classifier) Dim() int { return c.dim }

// Used returns the columns that the densities describe. A fit leaves out those that are
// constant, or linear functions of earlier ones, in all the training rows.
func (c *Classifier) Used() []int { return slices.Clone(c.columns) }

// WithThreads returns the same classifier, working on at most n threads.
func (c *Classifier) WithThreads(n int) *Classifier {
	limited := *c
	limited.threads = n
	return &limited
}

// A Prediction has an entry for each row.
type Prediction struct {
	Class         []int      // the likeliest, as an index into Classes
	Probabilities *mat.Dense // of every class
	LogDensity    []float64  // of the row, in the columns in use; low for a row unlike any class
}

// Predict classifies the rows of x. NaN marks a missing value, which is integrated out.
func (c *Classifier) Predict(ctx context.Context, x mat.Matrix) (*Prediction, error) {
	if dense, ok := x.(*mat.Dense); x == nil || ok && dense == nil {
		return nil, errors.New("the data have no rows")
	}
	n, d := x.Dims()
	if n == 0 {
		return &Prediction{Probabilities: &mat.Dense{}}, nil
	}
	if d != c.dim {
		return nil, fmt.Errorf("the data have %d columns, but the classifier has %d", d, c.dim)
	}
	if len(c.columns) < d {
		x = pickColumns(x, c.columns)
	}
	p := &Prediction{Class: make([]int, n), Probabilities: mat.NewDense(n, len(c.classes), nil), LogDensity: make([]float64, n)}
	for k, class := range c.classes {
		scored, err := class.Model().WithThreads(c.threads).Predict(ctx, x)
		if err != nil && len(c.columns) < d && ctx.Err() == nil {
			err = fmt.Errorf("%w (counting only the columns in use)", err)
		}
		if err != nil {
			return nil, err
		}
		floats.AddConst(math.Log(class.Prior), scored.LogDensity)
		p.Probabilities.SetCol(k, scored.LogDensity)
	}
	for i := range n {
		row := p.Probabilities.RawRowView(i)
		p.Class[i] = floats.MaxIdx(row)
		if p.LogDensity[i] = special.Normalize(row); !(p.LogDensity[i] > math.Inf(-1)) {
			return nil, rows.Errorf("%v is too far from every class to be scored", rows.Row(i))
		}
	}
	return p, nil
}
