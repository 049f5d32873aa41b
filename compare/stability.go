package compare

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/mixture"
)

// Wins counts the winners of repeated sweeps.
type Wins struct {
	Replicates int
	Undecided  int // replicates in which no model could be chosen

	// Models lists each model that ever won, the most frequent first.
	Models []Win
}

// A Win is a model and the number of replicates that chose it.
type Win struct {
	Structure  mixture.Structure
	Components int // that the fit used
	Count      int
}

// Share returns the share of the replicates whose winner had so many components.
func (w *Wins) Share(components int) float64 {
	count := 0
	for _, m := range w.Models {
		if m.Components == components {
			count += m.Count
		}
	}
	return float64(count) / float64(w.Replicates)
}

// Stability repeats [Select] on resamples of the rows, and counts how often each model wins.
//
// By default a resample is four fifths of the rows. Drawing with replacement is offered too,
// but it repeats rows, and a criterion takes repeated rows for clusters.
func Stability(ctx context.Context, x mat.Matrix, weights []float64, settings *BootstrapSettings) (*Wins, error) {
	b, err := settings.withDefaults(100)
	if err != nil {
		return nil, err
	}
	s, data, err := prepare(x, weights, &b.Settings)
	if err != nil {
		return nil, err
	}
	if err := s.Criterion.checkWeights(data); err != nil {
		return nil, err
	}
	if s.Criterion == CrossValidation && b.Subsample == 1 {
		return nil, errors.New("cross-validation is not supported on rows drawn with replacement, since it would be tested on copies of its training rows")
	}
	s.NoCrossValidation, s.NoSilhouette = s.Criterion != CrossValidation, s.Criterion != MeanSilhouette

	winners := make([]Win, b.Replicates)
	failures, err := s.replicate(ctx, data, b.Replicates, func(s *Settings, i int) error {
		var resample rowSet
		if random := s.random(forStability, i); b.Subsample == 1 {
			resample = data.bootstrap(random)
		} else {
			resample = data.subsample(b.Subsample, random)
		}
		t, err := s.tabulate(ctx, resample)
		if err == nil && t.Best != nil {
			winners[i] = Win{Structure: t.Best.Structure, Components: t.Best.Used()}
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if !slices.Contains(failures, nil) {
		return nil, failures[0]
	}

	counts := map[Win]int{}
	for _, winner := range winners {
		counts[winner]++
	}
	wins := &Wins{Replicates: b.Replicates, Undecided: counts[Win{}]}
	delete(counts, Win{})
	for model, count := range counts {
		wins.Models = append(wins.Models, Win{model.Structure, model.Components, count})
	}
	slices.SortFunc(wins.Models, func(a, b Win) int {
		return cmp.Or(b.Count-a.Count, a.Components-b.Components, cmp.Compare(a.Structure, b.Structure))
	})
	return wins, nil
}
