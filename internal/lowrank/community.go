package lowrank

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/sample"
)

const (
	// Each row is linked to mostNeighbours others, or to neighboursPerRoot √n if those are fewer, so
	// that a small class can keep to itself. It chooses among mostAnchors, which bounds its cost.
	mostNeighbours, neighboursPerRoot, mostAnchors = 10, 0.6, 2048

	// Two communities are joined if they have this share of the links that chance would give them.
	// At 1, as in plain modularity, a large class falls into pieces. Among few rows each one's
	// neighbours are much of its class, and more of its links stray.
	manyRowsResolution, fewRowsResolution = 0.5, 0.75

	// fewRowsRounds are enough for the communities and their metric to settle.
	fewRowsRounds = 5
)

// communities returns labels under which rows are mostly with their nearest neighbours. Distance
// is measured by the covariance within the given groups and, in each further round, within the
// communities. So a direction in which all classes vary, however much, hides none of them.
func communities(ctx context.Context, z linalg.Rect, weights []float64, labels []int, threads int) ([]int, error) {
	rounds, resolution := 1, manyRowsResolution
	if z.Rows <= fewRows {
		rounds, resolution = fewRowsRounds, fewRowsResolution
	}
	for range rounds {
		g, err := neighbourGraph(ctx, whitenedWithin(z, weights, labels), weights, threads)
		if err != nil {
			return nil, err
		}
		earlier := labels
		if labels = g.communities(resolution); slices.Equal(labels, earlier) {
			break
		}
	}
	return labels, nil
}

// whitenedWithin returns the points in units of their covariance within the groups.
func whitenedWithin(points linalg.Rect, weights []float64, labels []int) linalg.Rect {
	q := points.Columns
	within := make([]float64, q*q)
	for _, group := range members(labels) {
		floats.Add(within, momentsOf(points, weights, group).Scatter)
	}
	whiten, _, ok := linalg.Whiten(within, q)
	if !ok {
		return points
	}
	return points.Dots(linalg.Square(whiten, q))
}

// neighbourGraph links each point to its nearest anchors.
func neighbourGraph(ctx context.Context, points linalg.Rect, weights []float64, threads int) (graph, error) {
	const band = 10 // of points at a time
	n, anchors := points.Rows, sample.Stratified(points.Rows, mostAnchors, 0)
	count := min(mostNeighbours, int(neighboursPerRoot*math.Sqrt(float64(n))))
	// The nearest anchor a to a point p has the highest pᵀa - |a|²/2.
	width := kernel.InStrips(len(anchors))
	byAxis := linalg.NewRect(points.Columns, width+kernel.Vector) // lines of 2ⁿ values would compete for the same cache sets
	offsets := slices.Repeat([]float64{math.Inf(-1)}, byAxis.Columns)
	for a, i := range anchors {
		offsets[a] = -linalg.Dot(points.Row(i), points.Row(i)) / 2
		for l, value := range points.Row(i) {
			byAxis.Row(l)[a] = value
		}
	}
	bands := (n + band - 1) / band
	nearest, scratch := make([]link, n*count), make([]picker, parallel.Workers(threads, bands))
	err := parallel.For(ctx, threads, bands, func(worker, b int) error {
		p := &scratch[worker]
		if p.scores.Data == nil {
			p.scores = linalg.NewRect(band, len(offsets))
		}
		some := points.Slice(b*band, min(n, (b+1)*band))
		scores := p.scores.Slice(0, some.Rows)
		for i := range some.Rows {
			copy(scores.Row(i), offsets)
		}
		scores.AddProduct(1, some, byAxis)
		for i := range some.Rows {
			if self, ok := slices.BinarySearch(anchors, b*band+i); ok {
				scores.Row(i)[self] = math.Inf(-1)
			}
			p.highest(nearest[(b*band+i)*count:][:count], scores.Row(i)[:width])
		}
		return nil
	})
	degrees, g := slices.Repeat([]int{count}, n), make(graph, n)
	for _, near := range nearest {
		degrees[anchors[near.to]]++
	}
	links := make([]link, 2*len(nearest))
	for i, degree := range degrees {
		g[i], links = links[:0:degree], links[degree:]
	}
	for place, near := range nearest {
		i, j := place/count, anchors[near.to]
		g[i], g[j] = append(g[i], link{j, weights[i] * weights[j]}), append(g[j], link{i, weights[i] * weights[j]})
	}
	return g, err
}

// A picker is the scratch memory of one thread's search for neighbours.
type picker struct {
	scores linalg.Rect
	tops   [kernel.Strip]float64
	strips [kernel.Strip]int32
	above  [mostAnchors / kernel.Strip]uint32
}

// highest fills best with the places of the highest scores, which come in whole strips.
func (p *picker) highest(best []link, scores []float64) {
	if len(best) == 0 {
		return
	}
	// Each place in a strip has a highest score. The best few of those are a bar that few others pass.
	strips, above := p.strips[:], p.above[:len(scores)/kernel.Strip]
	set, _ := kernel.Active()
	set.PickBest(kernel.Lines{Data: scores, Stride: kernel.Strip, Count: len(above), Len: kernel.Strip}, p.tops[:], strips)
	lists.Fill(best, link{0, math.Inf(-1)})
	offer := func(i int) {
		at := len(best) - 1
		if scores[i] <= best[at].weight {
			return
		}
		for ; at > 0 && best[at-1].weight < scores[i]; at-- {
			best[at] = best[at-1]
		}
		best[at] = link{i, scores[i]}
	}
	for place, strip := range strips {
		offer(int(strip)*kernel.Strip + place)
	}
	set.Above(above, scores, best[len(best)-1].weight)
	for strip, marks := range above {
		for ; marks != 0; marks &= marks - 1 {
			if place := bits.TrailingZeros32(marks); int(strips[place]) != strip {
				offer(strip*kernel.Strip + place)
			}
		}
	}
}
