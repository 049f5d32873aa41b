package engine

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/internal/ward"
	"github.com/gmm/gmm/rows"
)

// spareStart returns how many components a start has when their number is free and the rows
// allow. A fit that needs more grows.
func (p *Problem) spareStart() int {
	if _, d := p.Data.Dims(); !p.Diagonal {
		return max(fewestSpare, min(spareComponents, spareWork/d/d/d))
	}
	return spareComponents
}

// ErrTooFewRows reports that there are more components than different rows.
var ErrTooFewRows = errors.New("too few distinct rows")

// A starter makes the first summary of each run.
type starter struct {
	rows   *sample.Rows
	data   func() *pass.Data // of rows
	space  space
	points *sample.Columns // the rows in that space
	trees  map[startKind]tree
}

// A tree is a hierarchical clustering of some of the rows, made when it is first cut.
type tree struct {
	size       int
	rows       func() *sample.Rows
	dendrogram func() *ward.Dendrogram
}

// plantTrees readies a tree of each kind, on at most so many rows.
func (st *starter) plantTrees(p *Problem, wardRows, gaussianRows int) {
	st.trees = map[startKind]tree{}
	plant := func(kind startKind, size int) {
		rows := sync.OnceValue(func() *sample.Rows { return st.rows.Thin(size, p.Seed) })
		st.trees[kind] = tree{size, rows, sync.OnceValue(func() *ward.Dendrogram { return st.space.cluster(kind, p.Data, rows()) })}
	}
	if plant(byWard, wardRows); st.rows.D <= gaussianTreeColumns {
		plant(byGaussianTree, gaussianRows)
	}
}

// hasTree reports whether a tree of that kind can make k groups.
func (st *starter) hasTree(kind startKind, k int) bool {
	return rowsPerGroup*k <= min(st.trees[kind].size, st.rows.Len())
}

// startComponents returns how many components the first start has.
func (p *Problem) startComponents() int {
	switch {
	case p.Exact:
		return p.Components
	case p.Start.Components > 0:
		return p.Start.Components
	}
	return min(p.Components, p.spareStart(), max(fewestSpare/2, int(p.Data.Weight())/rowsPerPiece))
}

// newStarter returns a starter with enough rows for k components.
func (s *stage) newStarter(k int) (*starter, error) {
	some, size := s.rows, max(s.firstSample(), min(seedingRows*k, s.poolRows()))
	if some == nil {
		var err error
		if some, err = sample.Draw(s.ctx, s.data, size, s.Seed); err != nil {
			return nil, err
		}
	}
	some = some.Thin(max(size, worthSampling*s.firstSample()), s.Seed)
	deviations := s.Profile.Spreads(s.CommonScale)
	floats.Scale(1.0/deviationsPerSpread, deviations)
	space := scaledSpace(s.Profile.Centre(), deviations)
	st := &starter{rows: some, data: sync.OnceValue(some.Data), space: space, points: space.points(some)}
	if s.Start.Method == fit.Ward {
		st.plantTrees(s.Problem, max(wardRows, 2*k), 0)
	} else {
		st.plantTrees(s.Problem, quickWardRows, gaussianTreeRows)
	}
	if some == s.rows && s.private() {
		st.data = func() *pass.Data { return s.data }
	}
	return st, nil
}

// summary returns start number id. By default the kinds take turns.
func (st *starter) summary(s *stage, id int) (*pass.Summary, error) {
	switch {
	case s.Start.Model != nil:
		return s.underStartModel()
	case s.Start.Labels != nil:
		labelled, err := s.Data.WithLabels(s.Start.Labels)
		if err != nil {
			return nil, err
		}
		return s.summarizeGroups(labelled, slices.Max(s.Start.Labels)+1, s.Profile.Independent())
	}

	k, random := s.startComponents(), rand.New(rand.NewPCG(s.Seed, uint64(id)))
	switch method := s.Start.Method; {
	case method == fit.Ward && s.Anchors != nil:
		return nil, fmt.Errorf("a %s start is not supported with labelled rows or fixed parameters", method)
	case method == fit.Ward:
		return st.trees[byWard].cut(s, k)
	case method != "" || !s.Has(fit.MultiStart) || s.Anchors != nil || s.Frugal:
		return st.fromCentres(s, k, method, random)
	case s.Exact:
		return st.ofKind(exactTurns.kind(id), s, k, random)
	}
	return st.ofKind(freeTurns.kind(id), s, k, random)
}

// A startKind is a way to make a start.
type startKind int

const (
	byKMeans       startKind = iota
	byWhiteKMeans            // in the space in which the whole data are white
	byTrimmed                // k-means without the farthest rows
	byShared                 // k-means, and then EM with one covariance for all
	byWhiteShared            // the same from the white space
	byWard                   // Ward's clustering
	byGaussianTree           // agglomeration by the likelihood
	byRandomRows             // as the centres
	asOneComponent           // to be split, where the number is free
	withFewer                // k-means with a third of the components, where the number is free
)

// turns are the kinds of start in their order: the first once, and the rest over and over.
type turns struct{ first, rest []startKind }

var (
	exactTurns = turns{
		first: []startKind{byKMeans, byWard, byTrimmed, byWhiteShared, byGaussianTree},
		rest:  []startKind{byRandomRows, byKMeans, byShared, byKMeans, byRandomRows, byKMeans, byWhiteShared, byKMeans},
	}
	freeTurns = turns{first: []startKind{byKMeans, asOneComponent}, rest: []startKind{byWhiteKMeans, byKMeans, withFewer}}
)

func (t turns) kind(id int) startKind {
	if id < len(t.first) {
		return t.first[id]
	}
	return t.rest[(id-len(t.first))%len(t.rest)]
}

// ofKind makes a start of that kind or, where it does not apply, the nearest that does.
func (st *starter) ofKind(kind startKind, s *stage, k int, random *rand.Rand) (*pass.Summary, error) {
	shared := kind == byShared || kind == byWhiteShared
	switch {
	case st.hasTree(kind, k):
		return st.trees[kind].cut(s, k)
	case kind == byRandomRows, kind == byWard, shared && s.Diagonal:
		return st.fromCentres(s, k, fit.RandomRows, random)
	case kind == byWhiteKMeans, kind == byWhiteShared:
		st = st.whitened(s)
	case kind == byTrimmed:
		st = st.trimmed(k)
	case kind == asOneComponent && s.Start.Components == 0:
		k = 1
	case kind == withFewer && s.Start.Components == 0:
		k = max(1, k/overhaulGrowth)
	}
	summary, err := st.fromCentres(s, k, fit.KMeans, random)
	if err != nil || !shared {
		return summary, err
	}
	return s.underSharedCovariance(summary)
}

// underStartModel makes the E-step under the model that the user gave.
func (s *stage) underStartModel() (*pass.Summary, error) {
	scorer := ScorerOf(s.Start.Model)
	scorer.Hard = s.Hard
	return s.summarize(scorer)
}

// summarizeGroups returns the moments of k labelled groups. Missing values are taken to
// follow the given component.
func (s *stage) summarizeGroups(labelled *pass.Data, k int, like pass.Component) (*pass.Summary, error) {
	like.Offset = 0
	scorer := &pass.Scorer{Components: slices.Repeat([]pass.Component{like}, k)}
	return labelled.Summarize(s.ctx, scorer, s.request())
}

// fromCentres gives each row to the nearest of k centres.
func (st *starter) fromCentres(s *stage, k int, method fit.StartMethod, random *rand.Rand) (*pass.Summary, error) {
	anchors := make([][]float64, k)
	for i, anchor := range s.Anchors {
		if anchor != nil {
			anchors[i] = st.space.point(anchor)
		}
	}
	seeds := seedCentres(st.points, anchors, method != fit.RandomRows, random)
	if n, _ := s.Data.Dims(); len(seeds) < k && s.Exact && st.rows.Len() == n {
		return nil, fmt.Errorf("%w: the data have only %d, for %d components; ask for fewer", ErrTooFewRows, len(seeds), k)
	}
	for s.Exact && len(seeds) < k {
		seeds = append(seeds, seeds[0])
	}
	scorer := st.space.nearest(seeds)
	if method != fit.RandomRows {
		if err := s.lloyd(st.data(), scorer, lloydSteps); err != nil {
			return nil, err
		}
	}
	return s.summarize(scorer)
}

// underSharedCovariance improves a start by EM with one covariance for all components. That
// learns the metric which k-means lacks on correlated columns, and cannot yet overfit.
func (s *stage) underSharedCovariance(summary *pass.Summary) (_ *pass.Summary, err error) {
	for range lloydSteps {
		whiten, ok := s.whitener(Pool(summary.Moments))
		if !ok {
			break
		}
		scorer := &pass.Scorer{}
		for _, m := range summary.Moments {
			scorer.Components = append(scorer.Components, pass.Component{Mean: m.Mean, Whiten: whiten})
		}
		if summary, err = s.summarize(scorer); err != nil {
			return nil, err
		}
	}
	return summary, nil
}

// whitener returns the matrix that whitens rows with these moments.
func (s *stage) whitener(m rows.Moments) ([]float64, bool) {
	covariance := m.Scale(1 / m.Count).Scatter
	linalg.AddDiagonal(covariance, 1, s.Profile.Floor())
	whiten, _, ok := linalg.Whiten(covariance, len(m.Mean))
	return whiten, ok
}

// whitened returns a starter in the space in which the whole data are white. It sees groups
// that lie apart along a short axis of correlated columns.
func (st *starter) whitened(s *stage) *starter {
	whiten, ok := s.whitener(s.Profile.Total)
	if !ok || s.CommonScale || st.rows.Len() < rowsPerColumn*st.rows.D {
		return st
	}
	white := space{st.space.origin, whiten}
	return &starter{rows: st.rows, data: st.data, space: white, points: white.points(st.rows)}
}

// trimmed returns a starter without the rows that lie farthest from the median, so that no
// centre is spent on an outlier.
func (st *starter) trimmed(k int) *starter {
	n, d := st.rows.Len(), st.rows.D
	median, values := make([]float64, d), make([]float64, min(n, medianRows))
	for j := range median {
		for i := range values {
			values[i] = st.points.Column(j)[i*n/len(values)]
		}
		slices.Sort(values)
		median[j] = values[len(values)/2]
	}
	keep := lists.Descending(st.points.Distances(median, slices.Repeat([]float64{1}, d)))[n/trimmedShare:]
	if len(keep) < 2*k {
		return st
	}
	slices.Sort(keep)
	some := st.rows.Subset(keep)
	return &starter{rows: some, data: some.Data, space: st.space, points: st.space.points(some)}
}

// cut returns the tree's k groups.
func (t tree) cut(s *stage, k int) (*pass.Summary, error) {
	some := *t.rows()
	some.Labels = t.dendrogram().Cut(min(k, some.Len()))
	summary, err := s.summarizeGroups(some.Data(), k, s.Profile.Independent())
	if err != nil {
		return nil, err
	}
	return &pass.Summary{Moments: rescale(summary.Moments, s.data.Weight())}, nil
}
