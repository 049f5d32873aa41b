package engine

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// MixtureOf returns the Gaussians that have the given weights and moments. So that there are
// such Gaussians, no variance is below its floor, and a singular covariance has the floor added.
func MixtureOf(weights []float64, moments []rows.Moments, floor []float64) (*mixture.Mixture, error) {
	const slack = 1e-9 // of a variance: more than the rounding error in a scatter
	d, structure := len(floor), mixture.Full
	if len(moments[0].Scatter) == d {
		structure = mixture.Diagonal
	}
	var means, covariances [][]float64
	for _, m := range moments {
		covariance := m.Scale(1 / max(m.Count, 1e-300)).Scatter
		stride := linalg.DiagonalStride(covariance, d)
		for j, least := range floor {
			covariance[j*stride] = max(covariance[j*stride], least)
		}
		trial := slices.Clone(covariance)
		linalg.AddDiagonal(trial, -slack, linalg.Diagonal(covariance, d))
		if _, _, ok := linalg.Whiten(trial, d); !ok {
			linalg.AddDiagonal(covariance, 1e3*slack, linalg.Diagonal(covariance, d))
		}
		means, covariances = append(means, m.Mean), append(covariances, covariance)
	}
	return mixture.New(structure, weights, means, covariances)
}

// Describe returns the moments of the rows of each of a density's clusters, and the rows'
// log-likelihood. A missing value counts as an independent draw from its cluster's values.
func Describe(ctx context.Context, data *pass.Data, density mixture.Density, request pass.Request) (*pass.Summary, error) {
	_, d := data.Dims()
	composite, err := mixture.Compose(density.WithThreads(1))
	if err != nil {
		return nil, err
	}
	through := &throughDensity{ctx: ctx, density: composite}
	scorer := &pass.Scorer{Components: make([]pass.Component, density.Len()), Family: through, Outlines: true}
	middle, _, err := profile.Bulks(ctx, data, request.Threads)
	if err != nil {
		return nil, err
	}
	gaps := slices.ContainsFunc(data.Columns(), func(c pass.Column) bool { return c.Missing > 0 })
	for k := range scorer.Components {
		scorer.Components[k] = pass.Component{Mean: middle, Whiten: slices.Repeat([]float64{1e150}, d)}
	}
	summarize := func(request pass.Request) (*pass.Summary, error) {
		summary, err := data.Summarize(ctx, scorer, request)
		if through.err != nil {
			return nil, through.err
		}
		return summary, err
	}
	if gaps {
		first, err := summarize(pass.Request{Diagonal: true, Threads: request.Threads, Statistics: gapWeights(d)})
		if err != nil {
			return nil, err
		}
		for k, m := range first.Moments {
			scorer.Components[k] = observed(m, middle)
		}
	}
	return summarize(request)
}

// observed returns the mean and spread of a cluster's observed values, from moments in which
// each missing one, whose weights are the Sums, was taken to be the fill.
func observed(m rows.Moments, fill []float64) pass.Component {
	c := pass.Component{Mean: slices.Clone(m.Mean), Whiten: slices.Repeat([]float64{1e150}, len(fill))}
	for j, missing := range m.Sums {
		if missing < (1-1e-6)*m.Count {
			column := rows.Moments{Count: m.Count, Mean: c.Mean[j : j+1], Scatter: []float64{m.Scatter[j]}}
			column.Add(rows.Moments{Count: missing, Mean: fill[j : j+1]}, -1)
			c.Whiten[j] = math.Sqrt(column.Count / max(column.Scatter[0], 1e-290*column.Count))
		}
	}
	return c
}

// Sum returns the sums of some statistics over all the rows.
func Sum(ctx context.Context, data *pass.Data, statistics family.Statistics, threads int) ([]float64, error) {
	_, d := data.Dims()
	flat := pass.Component{Mean: make([]float64, d), Whiten: slices.Repeat([]float64{1}, d)}
	summary, err := data.Summarize(ctx, &pass.Scorer{Components: []pass.Component{flat}, Outlines: true}, pass.Request{Diagonal: true, Statistics: statistics, Threads: threads})
	if err != nil {
		return nil, err
	}
	return summary.Moments[0].Sums, nil
}

// RowsOf returns a copy of a tile's rows, with its padding.
func RowsOf(t *family.Tile) *mat.Dense {
	turned := linalg.Rect{Data: t.X, Rows: t.Columns, Columns: t.Stride}.T()
	return mat.NewDense(t.Len, t.Columns, turned.Data[:t.Len*t.Columns])
}

// gapWeights sums the weight of the missing values in each of that many columns.
type gapWeights int

func (g gapWeights) Size() int { return int(g) }

func (gapWeights) Add(sums []float64, k int, t *family.Tile) {
	for j := 0; j < len(sums) && !t.Complete; j++ {
		for i, v := range t.Column(j) {
			if math.IsNaN(v) {
				sums[j] += t.Line(k)[i]
			}
		}
	}
}

// throughDensity scores a row by log p(x) + log p(cluster | x) under any density.
type throughDensity struct {
	ctx     context.Context
	density *mixture.Composite

	once sync.Once
	err  error
}

func (s *throughDensity) Score(t *family.Tile) {
	x := RowsOf(t)
	var shares mat.Dense
	logDensities := make([]float64, t.Len)
	if err := s.density.Shares(s.ctx, &shares, logDensities, x); err != nil {
		s.once.Do(func() { s.err = err })
		return
	}
	for i, logDensity := range logDensities {
		own := shares.RawRowView(i)[:t.Components]
		total := floats.Sum(own)
		for k, share := range own {
			if t.Line(k)[i] = math.Inf(-1); share > 0 {
				t.Line(k)[i] = logDensity + math.Log(share/total)
			}
		}
	}
}
