package lowrank

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// A Search fits a mixture with full covariances to the rows' coordinates in the subspace.
type Search func(ctx context.Context, x mat.Matrix, weights []float64, family fit.Family, control fit.Control) (fit.Result, error)

const (
	// On fewRows or fewer every step is cheap, and the clusters are in doubt. So the components of
	// the search are Student-t, and neighbours are sought again until the communities settle.
	fewRows = 250

	// fewRowsStarts are made there, if the rows' neighbours give none.
	fewRowsStarts = 8

	// Up to plainDispersion, clusters are taken to be Gaussian.
	plainDispersion = 1.2
)

// A partition is the clusters among some rows.
type partition struct {
	groups [][]int // the members of each

	// In the subspace they were not Gaussian, and they had one covariance.
	misshapen, alike bool

	z linalg.Rect // the rows there, if it lies among their own columns
}

// partition finds the clusters. Unless the start is given, the largest come first.
func (s Settings) partition(ctx context.Context, some *sample.Rows, ties []float64) (found partition, err error) {
	labels, given := some.Labels, engine.IsGiven(s.Start)
	switch {
	case s.Start.Model != nil:
		labels, err = label(ctx, s.Start.Model, mat.NewDense(some.Len(), some.D, some.X), s.Threads)
	case s.Components == 1:
		labels = make([]int, some.Len())
	case labels == nil:
		if labels, found, err = s.seek(ctx, some, ties); err == nil && !s.Exact {
			labels = s.setPointMassApart(labels, some.Weights)
		}
	}
	if err != nil {
		return found, err
	}
	groups := members(labels)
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
			return found, fmt.Errorf("%d components are more than the %d rows that differ and have weight; ask for fewer", s.Components, some.Len())
		}
		groups = append(groups, groups[largest][half:])
		groups[largest] = groups[largest][:half]
	}
	found.groups = groups
	return found, nil
}

// seek returns the labels from the first subspace that shows clusters, and what else it shows of them.
func (s Settings) seek(ctx context.Context, some *sample.Rows, ties []float64) (labels []int, found partition, err error) {
	var bent bool // a view has shown one class that is not Gaussian, so later ones need more than pieces of it
	for g := range guises(some) {
		for z := range newCloud(g.Rows, s.Threads).subspaces(ties) {
			if labels, found.misshapen, err = s.search(ctx, z, g.Weights); err != nil {
				return nil, found, err
			}
			pieces := several(labels)
			if !s.Exact {
				labels = joinPieces(z, g.Weights, labels, found.misshapen || g.changed || bent)
				if g.onSphere && found.misshapen || bent && onlyStrays(labels, g.Weights) {
					clear(labels)
				}
			}
			bent = bent || pieces || found.misshapen
			if several(labels) {
				if found.misshapen = found.misshapen || g.changed; !g.changed {
					found.alike, found.z = alike(z, g.Weights, labels), z
				}
				return labels, found, nil
			}
		}
	}
	return labels, found, nil
}

// onlyStrays reports whether one cluster has all the rows but those that any long tail would shed.
func onlyStrays(labels []int, weights []float64) bool {
	const strays = 0.01
	return slices.ContainsFunc(members(labels), func(group []int) bool {
		return floats.Sum(lists.Pick(weights, group)) > (1-strays)*floats.Sum(weights)
	})
}

// setPointMassApart gives a cluster of its own to a much repeated row, such as a blank, in a table
// whose other rows mostly weigh alike. The search has seen only a few of its copies.
func (s Settings) setPointMassApart(labels []int, weights []float64) []int {
	const leastShare = 0.02 // of the table
	sorted, i := slices.Sorted(slices.Values(weights)), floats.MaxIdx(weights)
	labels = lists.Compact(labels)
	usual, k := sorted[len(sorted)*9/10], slices.Max(labels)+1
	if usual == sorted[0] && k != s.Components && weights[i] > max(outweighs*usual, leastShare*floats.Sum(weights)) {
		labels[i] = k
	}
	return labels
}

// search returns the cluster of each row, from its coordinates.
//
// The estimator's search begins with communities of neighbours. Its clusters stand if they look
// Gaussian. Real ones seldom do, and it then cuts across them to fit their shapes. But it has still
// learned which directions matter, and where there is no boundary. So the communities are found
// anew in its metric, and those that share one of its components are joined.
func (s Settings) search(ctx context.Context, z linalg.Rect, weights []float64) (labels []int, misshapen bool, err error) {
	allowed := func(labels []int) bool {
		k := len(lists.Distinct(labels))
		return k == s.Components || !s.Exact && (s.Components == 0 || k < s.Components)
	}
	few, neighbourly := z.Rows <= fewRows, s.Has(fit.MultiStart) && s.Start.Method == "" && s.Start.Components == 0
	family := fit.Gaussian
	if few || s.Exact {
		family = fit.StudentT
	}
	control := fit.Control{
		Restarts: s.Restarts, Seed: s.Seed, Threads: s.Threads, Start: s.Start, Without: s.Without | fit.Diagnostics, Weighting: fit.Counts, Coarse: !s.Exact,
	}
	if neighbourly && s.Restarts <= 1 {
		near, err := communities(ctx, z, weights, make([]int, z.Rows), s.Threads)
		if err != nil {
			return nil, false, err
		}
		if allowed(near) {
			control.Start.Labels = near
		} else if few {
			control.Restarts = cmp.Or(s.Restarts, fewRowsStarts)
		}
	}

	for x := mat.NewDense(z.Rows, z.Columns, z.Data); ; {
		found, err := s.Search(ctx, x, weights, family, control)
		if err != nil {
			return nil, false, fmt.Errorf("in the %d principal axes where the clusters are sought: %w", z.Columns, err)
		}
		if labels, err = label(ctx, found.Density(), x, s.Threads); err != nil {
			return nil, false, err
		}
		m := found.Common().Mixture
		misshapen = dispersion(z, m, labels) > plainDispersion
		if !control.Coarse || suffices(z, weights, labels, misshapen) {
			break
		}
		if control.Coarse = false; control.Start.Labels != nil {
			control.Start.Labels = lists.Compact(labels)
		}
		if misshapen {
			family = fit.StudentT
		}
	}
	if !misshapen || !neighbourly || !several(labels) {
		return labels, misshapen, nil
	}
	near, err := communities(ctx, z, weights, labels, s.Threads)
	if err != nil {
		return nil, false, err
	}
	if joined := byMajority(near, labels, weights); allowed(joined) {
		return joined, true, nil
	}
	return labels, true, nil
}

// suffices reports whether a full search could add little to a sketch. Of clusters that are not
// Gaussian it would only refine the shapes, unless they cross, which hides them from neighbours
// and from a sketch. Others must all be parted by valleys, and their means must span too many of the
// axes to leave room for more.
func suffices(z linalg.Rect, weights []float64, labels []int, misshapen bool) bool {
	groups := members(lists.Compact(labels))
	k := len(groups)
	if k > 1 && anyCross(z, weights, groups) {
		return false
	}
	return misshapen && k > 1 || z.Rows > fewRows && 2*k > z.Columns && len(valleyless(z, weights, groups)) == k
}

// byMajority gives all the rows of each community the label that most of them have.
func byMajority(communities, labels []int, weights []float64) []int {
	var winners []int
	votes := make([]float64, slices.Max(labels)+1)
	for _, group := range members(communities) {
		clear(votes)
		for _, i := range group {
			votes[labels[i]] += weights[i]
		}
		winners = append(winners, floats.MaxIdx(votes))
	}
	return lists.Pick(winners, communities)
}

// alike reports whether BIC prefers one covariance for all the groups.
func alike(z linalg.Rect, weights []float64, labels []int) bool {
	q, own, count := z.Columns, 0.0, 0.0
	cost := func(scatter []float64, weight float64) float64 {
		_, logDet, ok := linalg.Whiten(floats.ScaleTo(make([]float64, q*q), 1/weight, scatter), q)
		if !ok {
			return math.NaN()
		}
		return weight*logDet + float64(q*(q+1)/2)*math.Log(floats.Sum(weights))
	}
	pooled := make([]float64, q*q)
	for _, group := range members(lists.Compact(labels)) {
		m := momentsOf(z, weights, group)
		floats.Add(pooled, m.Scatter)
		own, count = own+cost(m.Scatter, m.Count), count+m.Count
	}
	return cost(pooled, count) < own
}

// momentsOf returns the weighted moments of some points.
func momentsOf(z linalg.Rect, weights []float64, members []int) rows.Moments {
	points, y := &sample.Rows{D: z.Columns, X: z.Data, Weights: weights}, linalg.NewRect(len(members), z.Columns)
	mean, count := make([]float64, z.Columns), floats.Sum(lists.Pick(weights, members))
	for _, i := range members {
		linalg.AddScaled(mean, weights[i]/count, z.Row(i))
	}
	for a, i := range members {
		group{mean: mean}.deviation(y.Row(a), points, i)
	}
	return rows.Moments{Count: count, Mean: mean, Scatter: y.Cross(y).Data}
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

// several reports whether the rows are in more than one group.
func several(labels []int) bool { return slices.Max(labels) > slices.Min(labels) }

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
