package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
)

// ErrOneCluster reports a labeling whose silhouette is undefined.
var ErrOneCluster = errors.New("a silhouette needs at least two clusters")

// SilhouetteSettings control NewSilhouette. The zero value is valid.
type SilhouetteSettings struct {
	// MaxRows is the most rows that are scored; from more, that many are drawn at random.
	// 0 means 3,000, and the limit is 20,000. Memory is 8 bytes for each pair.
	MaxRows int
	Seed    uint64
	Threads int
}

// A Silhouette scores labelings of one set of rows (Rousseeuw 1987). It holds their Euclidean
// distances, and is safe for concurrent use.
//
// The distance between incomplete rows is taken over the columns that both have, and scaled
// up to all the columns. If they have none in common, it is the mean of the other distances.
type Silhouette struct {
	allRows   int
	rows      []int
	weights   []float64
	distances []float64 // len(rows) × len(rows)
}

// NewSilhouette measures the distances between the rows of x. Nil weights mean ones.
func NewSilhouette(ctx context.Context, x mat.Matrix, weights []float64, settings *SilhouetteSettings) (*Silhouette, error) {
	data, err := newRowSet(x, weights)
	if err != nil {
		return nil, err
	}
	return data.silhouette(ctx, *cmp.Or(settings, &SilhouetteSettings{}))
}

func (r rowSet) silhouette(ctx context.Context, settings SilhouetteSettings) (*Silhouette, error) {
	const defaultRows, rowLimit = 3000, 20_000
	most := cmp.Or(settings.MaxRows, defaultRows)
	if most < 2 || most > rowLimit {
		return nil, fmt.Errorf("SilhouetteSettings.MaxRows is %d: it must be from 2 to %d", most, rowLimit)
	}
	s := &Silhouette{allRows: r.len(), rows: r.choose(most, rand.New(rand.NewPCG(settings.Seed, 0)))}
	for _, row := range s.rows {
		s.weights = append(s.weights, lists.Weight(r.weights, row))
	}
	if err := s.measure(ctx, linalg.PickRows(r.x, s.rows), settings.Threads); err != nil {
		return nil, err
	}
	return s, nil
}

// measure fills the table of distances in square blocks, whose mirror images stay in cache.
func (s *Silhouette) measure(ctx context.Context, points *mat.Dense, threads int) error {
	const block = 32
	n := len(s.rows)
	s.distances = make([]float64, n*n)
	raw := points.RawMatrix()
	err := parallel.For(ctx, threads, (n+block-1)/block, func(_, strip int) error {
		for j := range min(n, (strip+1)*block) {
			b := points.RawRowView(j)
			for i := max(j+1, strip*block); i < min(n, (strip+1)*block); i++ {
				distance := rowDistance(b, raw.Data[i*raw.Stride:])
				s.distances[i*n+j], s.distances[j*n+i] = distance, distance
			}
		}
		return nil
	})
	if err == nil && floats.HasNaN(raw.Data) {
		s.fillUnknown()
	}
	return err
}

// rowDistance returns the distance over the entries of a. It is NaN if no column is in both.
func rowDistance(a, b []float64) float64 {
	b = b[:len(a)]
	var sum float64
	for j, v := range a {
		sum += (v - b[j]) * (v - b[j])
	}
	if !math.IsNaN(sum) {
		return math.Sqrt(sum)
	}
	var observed, shared float64
	for j, v := range a {
		if difference := v - b[j]; !math.IsNaN(difference) {
			observed += difference * difference
			shared++
		}
	}
	return math.Sqrt(observed / shared * float64(len(a)))
}

func (s *Silhouette) fillUnknown() {
	sum, known := 0.0, -len(s.rows) // not counting the diagonal
	for _, v := range s.distances {
		if !math.IsNaN(v) {
			sum += v
			known++
		}
	}
	for i, v := range s.distances {
		if math.IsNaN(v) {
			s.distances[i] = sum / float64(max(known, 1))
		}
	}
}

// Rows returns the rows that are scored, in ascending order. Score reads no other labels.
func (s *Silhouette) Rows() []int { return slices.Clone(s.rows) }

// Score returns the mean of (b - a)/max(a, b), where a is a row's mean distance to the rest
// of its cluster, and b to the nearest other cluster. It runs from -1 to 1, and higher is
// better. A row that is alone in its cluster scores 0, and noise (-1) is a cluster like any
// other. There is one label for each row of the data, or one for each of Rows.
func (s *Silhouette) Score(labels []int) (float64, error) {
	clusters, err := s.clusters(labels)
	if err != nil {
		return 0, err
	}
	n := len(s.rows)
	sums, within := make([]float64, n), make([]float64, n)
	nearest := slices.Repeat([]float64{math.Inf(1)}, n)
	for _, members := range clusters {
		clear(sums)
		var weight float64
		for _, i := range members {
			floats.AddScaled(sums, s.weights[i], s.distances[i*n:(i+1)*n])
			weight += s.weights[i]
		}
		for _, i := range members {
			within[i] = sums[i] / (weight - min(s.weights[i], 1)) // NaN for a row alone
			sums[i] = math.Inf(1)
		}
		for i, sum := range sums {
			nearest[i] = min(nearest[i], sum/weight)
		}
	}
	var total float64
	for i, a := range within {
		if width := (nearest[i] - a) / max(a, nearest[i]); !math.IsNaN(width) {
			total += s.weights[i] * width
		}
	}
	return total / floats.Sum(s.weights), nil
}

// clusters returns the members of each cluster, as positions in s.rows.
func (s *Silhouette) clusters(labels []int) (clusters [][]int, err error) {
	if len(labels) != s.allRows && len(labels) != len(s.rows) {
		return nil, fmt.Errorf("%d labels were given for %d rows", len(labels), s.allRows)
	}
	if len(labels) == s.allRows {
		labels = lists.Pick(labels, s.rows)
	}
	labels = lists.Compact(labels)
	if clusters = lists.Members(labels, slices.Max(labels)+1); len(clusters) < 2 {
		return nil, ErrOneCluster
	}
	return clusters, nil
}
