package grouping

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
)

// A scene is the rows, the components as those rows show them, and what is known of each pair.
type scene struct {
	x       *mat.Dense // complete, in units of the spread within components; nil without coordinates
	dim     int
	threads int
	weights []float64
	owner   []int // the likeliest component of each row, or -1 if it has none
	parts   []part
	flags   []int     // the columns that have two values
	tiles   bool      // see tilesFlags
	within  []float64 // the mean covariance, in the same form as the parts'

	overlap  *mat.SymDense // Σₙ wₙ rₙₐ rₙᵦ: the rows that two components share
	distance *mat.SymDense // see axis
	contacts *mat.SymDense // see countNeighbours
	rejected *mat.SymDense // the separation of a seam that was not joined, or 0
}

// A part is a component.
type part struct {
	rows   []int
	shares []float64 // weight × responsibility, for each of rows
	count  float64   // their sum

	mean       []float64
	covariance []float64 // only its diagonal if there are more than mostFull columns

	// These are set only if some components are adjacent.
	peak               float64 // the log density at the mean, less a constant
	kurtosis, skewness float64 // see misfit
}

func newScene(resp, x *mat.Dense, weights []float64, threads int) *scene {
	_, k := resp.Dims()
	square := func() *mat.SymDense { return mat.NewSymDense(k, nil) }
	s := &scene{
		threads: threads, weights: weights, owner: make([]int, len(weights)), parts: make([]part, k),
		overlap: square(), distance: square(), contacts: square(), rejected: square(),
	}
	far := make([]bool, len(weights))
	if x != nil {
		far = drawIn(x)
	}
	stray := strays(resp, far)
	var held []int
	for i, w := range weights {
		row := resp.RawRowView(i)
		held, s.owner[i] = held[:0], -1
		for a, r := range row {
			if r <= faint || w < faint*faint || stray[i] {
				continue
			}
			p := &s.parts[a]
			p.rows, p.shares, p.count = append(p.rows, i), append(p.shares, w*r), p.count+w*r
			for _, b := range held {
				add(s.overlap, a, b, w*r*row[b])
			}
			held, s.owner[i] = append(held, a), floats.MaxIdx(row)
		}
	}
	if x != nil {
		if s.standardize(x); s.x != nil {
			s.setCovariances()
			s.setWithin(far)
			s.tiles = s.tilesFlags()
		}
	}
	return s
}

func add(m *mat.SymDense, a, b int, v float64) { m.SetSym(a, b, m.At(a, b)+v) }

// standardize sets the coordinates and the means. It leaves out columns that do not vary.
func (s *scene) standardize(x *mat.Dense) {
	n, d := x.Dims()
	var kept []int
	var origins, ranges, spreads []float64
	column, means := make([]float64, n), mat.NewDense(len(s.parts), d, nil)
	for j := range d {
		low, high := math.Inf(1), math.Inf(-1)
		for _, v := range mat.Col(column, j, x) {
			if !math.IsNaN(v) {
				low, high = min(low, v), max(high, v)
			}
		}
		if !(low < high) {
			continue
		}
		var squares, total float64
		for k, p := range s.parts {
			mean, scatter, count := p.observed(column, low, high-low)
			means.Set(k, j, mean)
			squares, total = squares+scatter, total+count
		}
		spread := max(math.Sqrt(squares/max(total, faint)), leastSpread)
		for k := range s.parts {
			s.parts[k].mean = append(s.parts[k].mean, means.At(k, j)/spread)
		}
		if !slices.ContainsFunc(column, func(v float64) bool { return low < v && v < high }) {
			s.flags = append(s.flags, len(kept))
		}
		kept, origins = append(kept, j), append(origins, low)
		ranges, spreads = append(ranges, high-low), append(spreads, spread)
	}
	if s.dim = len(kept); s.dim == 0 {
		return
	}
	for i := range n {
		row := x.RawRowView(i)
		for to, j := range kept {
			row[to] = (row[j] - origins[to]) / ranges[to] / spreads[to]
		}
	}
	s.x = x.Slice(0, n, 0, s.dim).(*mat.Dense)
	s.fillGaps()
}

// fillGaps gives each gap the value of another row of its component. The mean would make a peak.
func (s *scene) fillGaps() {
	random := rand.New(rand.NewPCG(0, 0))
	for i, owner := range s.owner {
		p, row := &s.parts[max(owner, 0)], s.x.RawRowView(i)
		for j := range row {
			for try := 0; math.IsNaN(row[j]); try++ {
				if try == mostDonors || owner < 0 {
					row[j] = p.mean[j]
				} else if at := random.IntN(len(p.rows)); random.Float64()*s.weights[p.rows[at]] < p.shares[at] {
					row[j] = s.x.At(p.rows[at], j)
				}
			}
		}
	}
}

// observed returns the mean, scatter and count of the part's values of (column - origin) / unit,
// which lie from 0 to 1. With no values the mean is the middle of that range.
func (p *part) observed(column []float64, origin, unit float64) (mean, scatter, count float64) {
	for i, row := range p.rows {
		if v := column[row]; !math.IsNaN(v) {
			mean, count = mean+p.shares[i]*((v-origin)/unit), count+p.shares[i]
		}
	}
	if count == 0 {
		return 0.5, 0, 0
	}
	mean /= count
	for i, row := range p.rows {
		if v := (column[row]-origin)/unit - mean; !math.IsNaN(v) {
			scatter += p.shares[i] * v * v
		}
	}
	return mean, scatter, count
}

// centred returns some columns of a part's rows less their means, each row times √(its share / total).
func (s *scene) centred(p *part, columns []int, total float64) linalg.Rect {
	centred := linalg.NewRect(len(p.rows), len(columns))
	for i, row := range p.rows {
		root, from, to := math.Sqrt(p.shares[i]/total), s.x.RawRowView(row), centred.Row(i)
		for t, j := range columns {
			to[t] = root * (from[j] - p.mean[j])
		}
	}
	return centred
}

func (s *scene) setCovariances() {
	d := s.dim
	_ = parallel.For(context.Background(), s.threads, len(s.parts), func(_, k int) error {
		p := &s.parts[k]
		centred := s.centred(p, lists.UpTo(d), p.count)
		if d <= mostFull {
			p.covariance = centred.Cross(centred).Data
			return nil
		}
		p.covariance = make([]float64, d)
		for i := range p.rows {
			for j, v := range centred.Row(i) {
				p.covariance[j] += v * v
			}
		}
		return nil
	})
}

// whiten returns the whitening matrix and the log determinant of a covariance whose diagonal
// is raised by the given share of itself, and by just enough to make it positive definite.
func (s *scene) whiten(covariance []float64, share float64) (w []float64, logDet float64) {
	raised, stride := slices.Clone(covariance), linalg.DiagonalStride(covariance, s.dim)
	for j := range s.dim {
		raised[j*stride] = raised[j*stride]*(1+share+leastSpread) + leastSpread*leastSpread
	}
	w, logDet, _ = linalg.Whiten(raised, s.dim)
	return w, logDet
}

// An axis is the direction that best tells two components apart, with their positions on it.
type axis struct {
	direction    []float64
	mean, spread [2]float64
}

// axis returns Fisher's discriminant (Σa + Σb)⁻¹(μb - μa). Where there are few rows to a
// column, it would find a gap between any two sets, so it is shrunk towards the diagonal.
func (s *scene) axis(a, b int) axis {
	p, q := &s.parts[a], &s.parts[b]
	var ridge float64
	if s.dim > 2 {
		ridge = shrinkage * float64(s.dim) * (1/p.count + 1/q.count)
	}
	w, _ := s.whiten(floats.AddTo(make([]float64, len(p.covariance)), p.covariance, q.covariance), ridge)
	u := linalg.Times(w, floats.SubTo(make([]float64, s.dim), q.mean, p.mean))
	if len(w) > s.dim {
		lower := slices.Clone(w)
		linalg.Transpose(w, lower, s.dim)
	}
	ax := axis{direction: linalg.Times(w, u)}
	if length := floats.Norm(ax.direction, 2); length > 0 {
		floats.Scale(1/length, ax.direction)
	}
	for i, c := range []*part{p, q} {
		ax.mean[i] = linalg.Dot(ax.direction, c.mean)
		variance := linalg.Dot(ax.direction, linalg.Times(c.covariance, ax.direction))
		ax.spread[i] = math.Sqrt(max(variance, 0)) + leastSpread
	}
	return ax
}

// distance returns how far apart the means are, in the mean of the two standard deviations.
// The two halves of a flat stretch are √12 apart.
func (ax axis) distance() float64 {
	return 2 * (ax.mean[1] - ax.mean[0]) / (ax.spread[0] + ax.spread[1])
}

// measureDistances sets the distance of each pair.
func (s *scene) measureDistances(ctx context.Context) error {
	return parallel.For(ctx, s.threads, len(s.parts), func(_, a int) error {
		p := s.parts[a]
		for b, q := range s.parts[:a] {
			switch {
			case p.count == 0 || q.count == 0:
				s.distance.SetSym(a, b, farthest)
			case s.x == nil: // Gaussians at distance D share about exp(-D²/8) of their rows
				shared := s.overlap.At(a, b) / math.Sqrt(p.count*q.count)
				s.distance.SetSym(a, b, min(math.Sqrt(-8*math.Log(min(shared, 1))), farthest))
			default:
				s.distance.SetSym(a, b, min(s.axis(a, b).distance(), farthest))
			}
		}
		return nil
	})
}

// apartAt returns the separation of components that have nothing but their distance to go by.
// It is always above 1, and is 2 where a valley becomes plain to see.
func apartAt(distance float64) float64 { return 1 + faint + distance*distance/16 }

// singletons returns the groups with each component in a group of its own.
func (s *scene) singletons() lists.Groups { return lists.UpTo(len(s.parts)) }
