package compare

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
)

// asCounts returns the rows with weights that a likelihood criterion may take for counts, and
// the settings for them. Survey weights are rescaled to sum to their effective number of rows.
// The Bayesian methods see to that themselves.
func (s *Settings) asCounts(ctx context.Context, rows rowSet) (*Settings, rowSet, error) {
	if err := s.Weighting.Check(); err != nil || rows.weights == nil || s.bayesian() || s.Weighting == fit.Counts {
		return s, rows, err
	}
	data, err := pass.Load(rows.x, rows.weights)
	if err != nil {
		return nil, rows, err
	}
	columns, err := profile.New(ctx, data, true, s.Threads)
	if err != nil {
		return nil, rows, err
	}
	evidence, err := columns.Evidence(ctx, data, s.Weighting)
	switch {
	case err != nil:
		return nil, rows, err
	case evidence.Ambiguous || evidence.Doubtful && !evidence.Survey:
		return nil, rows, fit.ErrAmbiguousWeights
	case !evidence.Survey:
		return s, rows, nil
	}
	counted := *s
	counted.Weighting = fit.Counts
	rows.weights = floats.ScaleTo(make([]float64, len(rows.weights)), 1/evidence.Copies, rows.weights)
	return &counted, rows, nil
}
