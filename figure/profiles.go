package figure

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/vg"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/mixture"
)

// maxProfiled is the most columns whose names can be read along an axis.
const maxProfiled = 40

// Profiles draws each cluster's means across the given columns, or all, in standard deviations of
// the whole mixture from its mean. Low and high are the ends of an interval for each cluster and
// column of the mixture, in the data's units; they may be nil.
func Profiles(ctx context.Context, m *mixture.Mixture, data Data, low, high mat.Matrix, columns ...int) (*Figure, error) {
	if err := data.check(m); err != nil {
		return nil, err
	}
	for _, ends := range []mat.Matrix{low, high} {
		if (low == nil) != (high == nil) || ends != nil && !hasDims(ends, m.Len(), m.Dim()) {
			return nil, fmt.Errorf("both ends of the intervals must be %d × %d", m.Len(), m.Dim())
		}
	}
	if len(columns) == 0 {
		columns = lists.UpTo(m.Dim())
	} else if _, err := m.Marginal(columns...); err != nil {
		return nil, err
	}
	centre, deviations, between := spreadOf(m)
	offered := len(columns)
	if offered > maxProfiled {
		places := lists.Descending(lists.Pick(between, columns))[:maxProfiled]
		columns = lists.Pick(columns, slices.Sorted(slices.Values(places)))
	}

	p := Panel{Y: Axis{Label: "standardised mean"}, References: []Reference{{Name: "all rows", Y: 0}}}
	for _, j := range columns {
		p.X.Categories = append(p.X.Categories, data.name(j))
	}
	standardise := func(row []float64) (z []float64) {
		for _, j := range columns {
			z = append(z, (row[j]-centre[j])/deviations[j])
		}
		return z
	}
	for k := range m.Len() {
		s := Series{Name: data.cluster(k), Y: standardise(m.ComponentMean(k)), Style: k + 1, Bars: true, joinsCategories: true}
		if low != nil {
			s.Low, s.High = standardise(mat.Row(nil, k, low)), standardise(mat.Row(nil, k, high))
		}
		p.Series = append(p.Series, s)
	}
	f, err := Lines(p)
	if err != nil {
		return nil, err
	}
	f.PanelWidth, f.PanelHeight = min(max(320, 60+26*vg.Length(len(columns))), 760), 280
	if offered > maxProfiled {
		f.note("Of %d columns, these are the %d in which the clusters differ most.", offered, maxProfiled)
	}
	shares, _, err := f.sharesOf(ctx, m, data)
	for k := 0; err == nil && k < m.Len(); k++ {
		f.legend.entries[f.legend.find(data.cluster(k))].share = percent(shares[k])
	}
	return f, err
}

func hasDims(m mat.Matrix, rows, columns int) bool {
	r, c := m.Dims()
	return r == rows && c == columns
}

// spreadOf returns each column's mean and standard deviation under the clusters together, and the
// share of its variance that lies between them. It makes no d × d matrix.
func spreadOf(m *mixture.Mixture) (centre, deviations, between []float64) {
	d := m.Dim()
	weights, means, covariances := m.Parameters()
	floats.Scale(1/floats.Sum(weights), weights) // without the noise
	centre, deviations, between = make([]float64, d), make([]float64, d), make([]float64, d)
	for k, w := range weights {
		floats.AddScaled(centre, w, means[k])
		floats.AddScaled(deviations, w, linalg.Diagonal(covariances[k], d))
	}
	for j, within := range deviations {
		for k, w := range weights {
			between[j] += w * (means[k][j] - centre[j]) * (means[k][j] - centre[j])
		}
		deviations[j], between[j] = math.Sqrt(within+between[j]), between[j]/(within+between[j])
	}
	return centre, deviations, between
}
