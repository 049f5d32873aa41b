package classify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// Settings say what to fit. Nil and the zero value both mean the defaults.
type Settings struct {
	// MaxComponents is the most components that a class may have. At zero the data decide.
	MaxComponents int

	// Covariance is full, diag or low-rank. The default is full, or low-rank for a table of over
	// 512 columns and too few rows. Low-rank classes have one component each.
	Covariance mixture.Structure

	// Priors, if not nil, has the probability of every class, in proportion. By default each
	// has its share of the training rows.
	Priors map[string]float64

	// Seed decides every random choice.
	Seed uint64

	// Threads limits the cores in use; zero means all. It never changes a result.
	Threads int
}

// Result is a trained classifier.
type Result struct {
	*Classifier

	Counts    []float64 // the training rows of each class, or the sum of their weights
	Shrinkage Shrinkage // the prior that was chosen, unless the covariances are of low rank
	Warnings  []fit.Warning
}

// Fit trains a classifier on the rows of x, each of which has a label. NaN marks a missing
// value. A weight counts as that many copies of its row, and nil weights are all 1.
func Fit(ctx context.Context, x mat.Matrix, labels []string, weights []float64, settings *Settings) (*Result, error) {
	s := cmp.Or(settings, &Settings{})
	set, err := s.check(x, labels, weights)
	if err != nil {
		return nil, err
	}
	return s.fit(ctx, set)
}

// check checks the settings and the data, and returns the rows that have any weight.
func (s *Settings) check(x mat.Matrix, labels []string, weights []float64) (*labelled, error) {
	form, tied, err := priors.FormOf(s.Covariance)
	switch {
	case s.Covariance != mixture.LowRankStructure && (err != nil || tied || form == priors.Spherical):
		return nil, fmt.Errorf("covariance %s is not supported by the classifier: use full, which ties the classes as far as the data ask, diag or low-rank", s.Covariance)
	case s.MaxComponents < 0 || s.Threads < 0:
		return nil, fmt.Errorf("%d components and %d threads: neither may be negative", s.MaxComponents, s.Threads)
	}
	data, err := pass.Load(x, weights)
	if err != nil {
		return nil, err
	}
	n, d := data.Dims()
	if len(labels) != n {
		return nil, fmt.Errorf("there are %d labels for %d rows", len(labels), n)
	}
	if i := slices.Index(labels, ""); i >= 0 {
		return nil, rows.Errorf("%v has no label, which is not supported: label it or leave it out", rows.Row(i))
	}
	if j := slices.IndexFunc(data.Columns(), func(c pass.Column) bool { return c.Min > c.Max }); j >= 0 {
		return nil, rows.Errorf("%v has no values; leave it out", rows.Column(j))
	}
	if weights == nil {
		weights = slices.Repeat([]float64{1}, n)
	}
	weighty := lists.Where(n, func(i int) bool { return weights[i] > 0 })
	set := newLabelled(x, labels, weights, weighty)
	if len(set.names) < 2 || len(set.names) > MaxClasses {
		return nil, fmt.Errorf("a classifier needs from 2 to %d classes, but the labels name %d", MaxClasses, len(set.names))
	}
	return set, cmp.Or(engine.CheckSize(data, len(set.names), form != priors.Full || s.takesLowRank(n, d)), s.checkPriors(set.names))
}

func (s *Settings) checkPriors(names []string) error {
	if s.Priors == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.Priors)) {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is a prior for %q, but no row has that label", name)
		}
	}
	for _, name := range names {
		if prior := s.Priors[name]; !(prior > 0 && prior < math.MaxFloat64/MaxClasses) {
			return fmt.Errorf("class %q needs a positive, finite prior, but has %g", name, prior)
		}
	}
	return nil
}

func (s *Settings) fit(ctx context.Context, all *labelled) (*Result, error) {
	result := &Result{Counts: make([]float64, len(all.names))}
	t := &trainer{Settings: s, labelled: *all}
	var err error
	lowRank := s.takesLowRank(all.x.Dims())
	if lowRank {
		t.form = priors.Diagonal // columns are looked at one by one
	} else if t.form, _, err = priors.FormOf(s.Covariance); err != nil {
		return nil, err
	}
	columns, err := t.chooseColumns(ctx, result)
	if err != nil {
		return nil, err
	}
	for i, class := range t.class {
		result.Counts[class] += t.weights[i]
	}

	densities := make([]*mixture.Predictive, len(t.names))
	if !lowRank {
		if densities, err = t.train(ctx, result); err != nil {
			return nil, err
		}
	}
	odds, classes := slices.Clone(result.Counts), make([]Class, len(t.names))
	for k, name := range t.names {
		odds[k] = cmp.Or(s.Priors[name], odds[k])
	}
	for k, name := range t.names {
		classes[k] = Class{Name: name, Prior: odds[k] / floats.Sum(odds), Density: densities[k]}
	}
	if lowRank {
		if err := t.trainLowRank(ctx, classes); err != nil {
			return nil, err
		}
	}
	_, d := all.x.Dims()
	if result.Classifier, err = New(classes, d, columns); err != nil {
		return nil, err
	}
	result.threads = s.Threads
	return result, nil
}
