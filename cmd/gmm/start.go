package main

import (
	"fmt"
	"slices"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

// loadStart reads the model of --start. Unless --covariance is given, the fit has its structure.
func (s *specFlags) loadStart() (err error) {
	if s.start, err = modelfile.Load(s.startPath); err != nil {
		return fmt.Errorf("--start: %w", err)
	}
	// The covariance of k-means is only nominal, and so is that of a cluster's moments.
	outcome := s.start.Common()
	if s.Covariance != "" || method.Require(s.Name(), "covariance") != nil || outcome.Method == method.KMeans || holdsMoments(s.start) {
		return nil
	}
	if s.Covariance = outcome.Mixture.Structure(); s.Check() != nil {
		s.Covariance = mixture.Full
		if outcome.Mixture.Structure().AxisAligned() {
			s.Covariance = mixture.Diagonal
		}
		s.notes = append(s.notes, fmt.Sprintf("%s does not have the start's %v covariance, so the fit has %v", s.Name(), outcome.Mixture.Structure(), s.Covariance))
	}
	return nil
}

// keepsPlaces reports whether the fit leaves the components of a start in their order.
func (s *specFlags) keepsPlaces() bool {
	return s.holds != nil || s.Labels != nil || !s.Has(fit.Moves) && !s.Has(fit.Reordering)
}

// alignColumns returns a model's mixture with its columns in the order of the data's. They are
// matched by name where both sides have names.
func alignColumns(model *modelfile.Model, data dataset.Description) (*mixture.Mixture, error) {
	m, names := model.Common().Mixture, model.ColumnNames()
	if m.Dim() != len(data.Columns) {
		return nil, fmt.Errorf("the model has %d columns (%s), but the data have %d (%s); choose them with --columns or --ignore",
			m.Dim(), english.List(names), len(data.Columns), english.List(data.Columns))
	}
	order, err := findNames(names, data.Columns, false)
	switch {
	case !data.Named || err == nil && slices.IsSorted(order):
		return m, nil
	case err == nil:
		return m.Marginal(order...)
	case slices.Equal(names, dataset.DefaultNames(m.Dim())):
		return m, nil
	}
	return nil, fmt.Errorf("the columns are not those of the data: %w", err)
}
