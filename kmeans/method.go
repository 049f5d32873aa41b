package kmeans

import (
	"fmt"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
)

// Method is the record of k-means.
var Method = fit.Method{
	Name: "kmeans", Title: "k-means", Objective: "minus the inertia",
	Help:            "Lloyd's algorithm from k-means++ seeds",
	Features:        fit.Textbook &^ (fit.Rounding | fit.LearnedPrior | fit.Floor | fit.Reseeding | fit.Acceleration),
	NeedsComponents: true,
	New:             func() fit.Estimator { return fit.Bind(&Settings{}, Fit, FitSource) },
}

// Options returns the settings by name.
func (s *Settings) Options() []option.Option {
	return append(s.Control.Options(), fit.ComponentsOption(&s.Components))
}

// Scores implements [fit.Summarizer].
func (r *Result) Scores() []fit.Score {
	return []fit.Score{{Name: "inertia", Text: fmt.Sprintf("%.8g", r.Inertia)}}
}
