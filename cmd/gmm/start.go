package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

// loadStart reads the model of --start. Its kind of component is the fit's, unless a flag says otherwise.
func (s *specFlags) loadStart(flags *pflag.FlagSet) (err error) {
	if s.start, err = modelfile.Load(s.startPath); err != nil {
		return fmt.Errorf("--start: %w", err)
	}
	outcome, kind := s.start.Common(), option.Values{}
	maps.Copy(kind, outcome.Settings)
	// The covariance of k-means is only nominal, and so is that of a cluster's moments.
	if outcome.Method != method.KMeans && s.start.Composite() == nil {
		kind["covariance"] = string(outcome.Mixture.Structure())
	}
	for _, name := range []string{"covariance", "family", "rank"} {
		if kind[name] == "" || flags.Changed(name) || name == "rank" && flags.Changed("covariance") {
			continue
		}
		if with := s.Spec; with.Set(name, kind[name]) == nil && with.Check() == nil {
			s.Spec = with
		} else if s.Name() != method.KMeans {
			s.notes = append(s.notes, fmt.Sprintf("%s does not have the start's %s, %s, and takes its own default", s.Name(), name, kind[name]))
		}
	}
	return nil
}

// keepsPlaces reports whether the fit leaves the components of a start in their order.
func (s *specFlags) keepsPlaces() bool {
	return s.holds != nil || s.Labels != nil || !s.Has(fit.Moves) && !s.Has(fit.Reordering)
}

// alignColumns returns a model's mixture with its columns in the order of the data's. They are
// matched by name where both sides have names.
func alignColumns(model *modelfile.Model, columns []string, named bool) (*mixture.Mixture, error) {
	m, names := model.Common().Mixture, model.ColumnNames()
	if m.Dim() != len(columns) {
		return nil, fmt.Errorf("the model has %d columns (%s), but the data have %d (%s); choose them with --columns or --ignore",
			m.Dim(), english.List(names), len(columns), english.List(columns))
	}
	order, err := findNames(names, columns, false)
	switch {
	case !named || err == nil && slices.IsSorted(order):
		return m, nil
	case err == nil:
		return m.Marginal(order...)
	case slices.Equal(names, dataset.DefaultNames(m.Dim())):
		return m, nil
	}
	return nil, fmt.Errorf("the columns are not those of the data: %w", err)
}
