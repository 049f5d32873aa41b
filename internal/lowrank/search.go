package lowrank

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/mixture"
)

// A Search fits a mixture with full covariances to the rows' coordinates in the subspace.
type Search func(ctx context.Context, x mat.Matrix, weights []float64, family fit.Family, control fit.Control) (fit.Result, error)

const (
	// From fewRows on, a search can learn the shapes of clusters, and a pilot looks at those first.
	// It weighs no more than pilotRows, which bounds its components and so its time.
	fewRows, pilotRows = 500, 1200

	// fewRowsStarts are made on fewer rows, where the bound has many optima and each start is cheap.
	fewRowsStarts = 8

	// Up to plainDispersion, clusters are taken to be Gaussian. Beyond mostDispersion the cause
	// is heavy tails, for which Student-t components already allow.
	plainDispersion, mostDispersion = 1.2, 3
)

// groups returns the members of each cluster among some rows. Unless the start is given, the
// largest come first.
func (s Settings) groups(ctx context.Context, some *sample.Rows) (groups [][]int, err error) {
	labels, given := some.Labels, s.Start.Labels != nil || s.Start.Model != nil
	switch {
	case s.Start.Model != nil:
		labels, err = label(ctx, s.Start.Model, mat.NewDense(some.Len(), some.D, some.X), s.Threads)
	case s.Components == 1:
		labels = make([]int, some.Len())
	case labels == nil:
		for z := range subspaces(some) {
			if labels, err = s.search(ctx, z, some.Weights); err != nil || slices.Max(labels) > slices.Min(labels) {
				break
			}
		}
	}
	if err != nil {
		return nil, err
	}
	groups = members(labels)
	if !given {
		slices.SortStableFunc(groups, func(a, b []int) int {
			return cmp.Compare(floats.Sum(lists.Pick(some.Weights, b)), floats.Sum(lists.Pick(some.Weights, a)))
		})
	}
	groups = slices.DeleteFunc(groups, func(members []int) bool { return members == nil })
	for s.Exact && len(groups) < s.Components { // a component that won no row takes half of the largest
		largest := slices.MaxFunc(lists.UpTo(len(groups)), func(a, b int) int { return len(groups[a]) - len(groups[b]) })
		half := len(groups[largest]) / 2
		if half == 0 {
			return nil, fmt.Errorf("%d components are more than the %d rows of positive weight; ask for fewer", s.Components, some.Len())
		}
		groups = append(groups, groups[largest][half:])
		groups[largest] = groups[largest][:half]
	}
	return groups, nil
}

// search returns the cluster of each row, from its coordinates.
//
// Real clusters are not Gaussian, and a search would spend components on their outliers and their
// shapes, each of which costs thousands of parameters here. So it uses Student-t components and,
// as in quasi-likelihood, counts the rows for less by the factor by which their distances are
// overdispersed. Where a quick pilot finds that they are not, Gaussians at full weight will do.
func (s Settings) search(ctx context.Context, z linalg.Rect, weights []float64) ([]int, error) {
	x := mat.NewDense(z.Rows, z.Columns, z.Data)
	at := func(share float64, family fit.Family, restarts int) (*mixture.Mixture, []int, error) {
		found, err := s.Search(ctx, x, floats.ScaleTo(make([]float64, z.Rows), share, weights), family, fit.Control{
			Restarts: cmp.Or(s.Restarts, restarts), Seed: s.Seed, Threads: s.Threads, Start: s.Start, Without: s.Without | fit.Diagnostics, Weighting: fit.Counts,
		})
		if err != nil {
			return nil, nil, fmt.Errorf("in the %d principal axes where the clusters are sought: %w", z.Columns, err)
		}
		labels, err := label(ctx, found.Density(), x, s.Threads)
		return found.Common().Mixture, labels, err
	}
	count := floats.Sum(weights)
	if count < fewRows || s.Exact {
		restarts := 0
		if count < fewRows && s.Has(fit.MultiStart) {
			restarts = fewRowsStarts
		}
		_, labels, err := at(1, fit.StudentT, restarts)
		return labels, err
	}
	m, labels, err := at(min(1, pilotRows/count), fit.Gaussian, 1)
	if err != nil {
		return nil, err
	}
	if ratio := dispersion(z, m, labels); ratio > plainDispersion {
		_, labels, err = at(1/min(ratio, mostDispersion), fit.StudentT, 0)
	} else if count > pilotRows {
		_, labels, err = at(1, fit.Gaussian, 1)
	}
	return labels, err
}

// dispersion returns the variance of the rows' squared distances from their components, over
// that of a χ² of the same mean.
func dispersion(z linalg.Rect, m *mixture.Mixture, labels []int) (ratio float64) {
	_, means, covariances := m.Parameters()
	for k, members := range members(labels) {
		whiten, _, _ := linalg.Whiten(covariances[k], z.Columns) // a mixture's covariances are valid
		distances := make([]float64, len(members))
		for a, i := range members {
			distances[a] = linalg.Distance(whiten, z.Row(i), means[k])
		}
		if mean, variance := stat.PopMeanVariance(distances, nil); mean > 0 {
			ratio += variance / (2 * mean * mean / float64(z.Columns)) * float64(len(members)) / float64(z.Rows)
		}
	}
	return ratio
}

func label(ctx context.Context, m mixture.Density, x mat.Matrix, threads int) ([]int, error) {
	prediction, err := m.WithThreads(threads).Predict(ctx, x)
	if err != nil {
		return nil, err
	}
	return prediction.Cluster, nil
}

// members returns the rows that have each label.
func members(labels []int) [][]int { return lists.Members(labels, slices.Max(labels)+1) }

// labelsOf is the reverse of members.
func labelsOf(groups [][]int) []int {
	labels := make([]int, len(slices.Concat(groups...)))
	for k, members := range groups {
		for _, i := range members {
			labels[i] = k
		}
	}
	return labels
}
