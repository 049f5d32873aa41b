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
	const band = 16 // of points at a time
	n, anchors := points.Rows, sample.Stratified(points.Rows, mostAnchors, 0)
	count := min(mostNeighbours, int(neighboursPerRoot*math.Sqrt(float64(n))))
	// The nearest anchor a to a point p has the highest pᵀa - |a|²/2.
	byAxis := linalg.NewRect(points.Columns, kernel.InStrips(len(anchors)))
	offsets := slices.Repeat([]float64{math.Inf(-1)}, byAxis.Columns)
	for a, i := range anchors {
		offsets[a] = -linalg.Dot(points.Row(i), points.Row(i)) / 2
		for l, value := range points.Row(i) {
			byAxis.Row(l)[a] = value
		}
	}
	bands := (n + band - 1) / band
	nearest, scratch := make([]link, n*count), make([]linalg.Rect, parallel.Workers(threads, bands))
	err := parallel.For(ctx, threads, bands, func(worker, b int) error {
		if scratch[worker].Data == nil {
			scratch[worker] = linalg.NewRect(band, len(offsets))
		}
		some := points.Slice(b*band, min(n, (b+1)*band))
		scores := scratch[worker].Slice(0, some.Rows)
		for i := range some.Rows {
			copy(scores.Row(i), offsets)
		}
		scores.AddProduct(1, some, byAxis)
		for i := range some.Rows {
			if self, ok := slices.BinarySearch(anchors, b*band+i); ok {
				scores.Row(i)[self] = math.Inf(-1)
			}
			highest(nearest[(b*band+i)*count:][:count], scores.Row(i))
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

// highest fills best with the places of the highest scores, which come in whole strips.
func highest(best []link, scores []float64) {
	if len(best) == 0 {
		return
	}
	set, _ := kernel.Active()
	lists.Fill(best, link{0, math.Inf(-1)})
	var above [8]uint32
	for from, strips := 0, 1; from < len(scores); from, strips = from+strips*kernel.Strip, min(2*strips, len(above)) {
		part := scores[from:min(from+strips*kernel.Strip, len(scores))]
		set.Above(above[:len(part)/kernel.Strip], part, best[len(best)-1].weight)
		for strip, marks := range above[:len(part)/kernel.Strip] {
			for ; marks != 0; marks &= marks - 1 {
				i, at := strip*kernel.Strip+bits.TrailingZeros32(marks), len(best)-1
				if part[i] <= best[at].weight {
					continue
				}
				for ; at > 0 && best[at-1].weight < part[i]; at-- {
					best[at] = best[at-1]
				}
				best[at] = link{from + i, part[i]}
			}
		}
	}
}
