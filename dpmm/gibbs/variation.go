package gibbs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/lists"
)

// A Ball is the partition of least expected variation of information (VI), with its credible
// ball (Wade and Ghahramani 2018). VI is in bits. Each row counts once, whatever its weight, and
// one of weight zero has the label -1.
type Ball struct {
	Centre   []int   // each row's cluster, largest first
	Expected float64 // the posterior mean of the VI from Centre

	// The share Level of the posterior lies within Radius of Centre.
	Level, Radius float64

	// These are the samples at the edge of the ball: the farthest of those with the fewest
	// clusters, of those with the most, and of all.
	Coarsest, Finest, Farthest []int
}

// The search for the centre begins at the consensus, and at this many evenly spaced samples.
const sampledStarts = 4

// CredibleBall returns the ball that holds the given share of the samples, such as 0.95. Its centre
// is the best that moving rows and merging clusters finds from several starts.
func (r *Result) CredibleBall(ctx context.Context, level float64) (*Ball, error) {
	switch {
	case len(r.Samples) == 0:
		return nil, errors.New("a credible ball needs the sampled partitions, and this result has none")
	case !(level > 0 && level <= 1):
		return nil, fmt.Errorf("the level is %g, but must be above 0 and at most 1", level)
	}
	present := lists.Where(len(r.Labels), func(i int) bool { return r.Labels[i] >= 0 })
	samples := r.Samples
	if len(present) < len(r.Labels) {
		samples = make([][]int32, len(samples))
		for s := range samples {
			samples[s] = lists.Pick(r.Samples[s], present)
		}
	}
	starts := [][]int{lists.Pick(r.Labels, present)}
	for s := range min(sampledStarts, len(samples)) {
		starts = append(starts, convert[int](samples[s*len(samples)/min(sampledStarts, len(samples))]))
	}

	ball := &Ball{Level: level, Expected: math.Inf(1)}
	var distances []float64
	for _, labels := range starts {
		o := newOverlap(labels, samples)
		for o.moveRows() || o.mergeClusters() {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
		}
		if own := o.distances(); stat.Mean(own, nil) < ball.Expected {
			sortBySize(labels)
			ball.Centre, ball.Expected, distances = slices.Repeat([]int{-1}, len(r.Labels)), stat.Mean(own, nil), own
			for place, i := range present {
				ball.Centre[i] = labels[place]
			}
		}
	}

	ball.Radius = stat.Quantile(level, stat.Empirical, slices.Sorted(slices.Values(distances)), nil)
	inside := slices.DeleteFunc(lists.Descending(distances), func(s int) bool { return distances[s] > ball.Radius })
	counts := make([]int, len(samples))
	for _, s := range inside {
		counts[s] = len(slices.DeleteFunc(sizes(samples[s]), func(size float64) bool { return size == 0 }))
	}
	byCount := func(a, b int) int { return counts[a] - counts[b] }
	ball.Coarsest, ball.Finest = convert[int](r.Samples[slices.MinFunc(inside, byCount)]), convert[int](r.Samples[slices.MaxFunc(inside, byCount)])
	ball.Farthest = convert[int](r.Samples[inside[0]])
	return ball, nil
}

// An overlap counts the rows that each cluster of a partition shares with each of every sample.
// With f(n) = n log₂ n, the VI from a sample is
//
//	(Σ f(own sizes) + Σ f(its sizes) - 2 Σ f(shared counts)) / rows
type overlap struct {
	labels  []int
	samples [][]int32
	sizes   []int32   // with one cluster to spare
	shared  [][]int32 // for each sample: a line as long as sizes for each of its clusters
	f       []float64
}

// leastGain keeps rounding error from passing for progress.
const leastGain = 1e-7

func newOverlap(labels []int, samples [][]int32) *overlap {
	k := slices.Max(labels) + 2
	o := &overlap{labels: labels, samples: samples, sizes: make([]int32, k), f: make([]float64, len(labels)+2)}
	for n := 2; n < len(o.f); n++ {
		o.f[n] = float64(n) * math.Log2(float64(n))
	}
	for _, sample := range samples {
		o.shared = append(o.shared, make([]int32, (int(slices.Max(sample))+1)*k))
	}
	for i := range labels {
		o.count(i, 1)
	}
	return o
}

// count adds row i to its cluster, or with the sign -1 takes it out.
func (o *overlap) count(i int, sign int32) {
	o.sizes[o.labels[i]] += sign
	for s, sample := range o.samples {
		o.shared[s][int(sample[i])*len(o.sizes)+o.labels[i]] += sign
	}
}

// moveRows puts each row where the expected VI is least, and reports whether any moved.
func (o *overlap) moveRows() (moved bool) {
	k, share := len(o.sizes), 2/float64(len(o.samples))
	costs := make([]float64, k)
	for i, own := range o.labels {
		o.count(i, -1)
		for g, size := range o.sizes {
			costs[g] = o.f[size+1] - o.f[size]
		}
		for s, sample := range o.samples {
			for g, n := range o.shared[s][int(sample[i])*k:][:k] {
				costs[g] -= share * (o.f[n+1] - o.f[n])
			}
		}
		if least := slices.Min(costs); least < costs[own]-leastGain {
			o.labels[i], moved = slices.Index(costs, least), true
		}
		o.count(i, 1)
	}
	return moved
}

// mergeClusters makes the merge that lowers the expected VI most, and reports whether there was one.
func (o *overlap) mergeClusters() bool {
	k, share := len(o.sizes), 2/float64(len(o.samples))
	joined := func(a, b int32) float64 { return o.f[a+b] - o.f[a] - o.f[b] }
	gains := make([]float64, k*k)
	for _, table := range o.shared {
		for line := range slices.Chunk(table, k) {
			for a, n := range line {
				for b := 0; b < a && n > 0; b++ {
					gains[a*k+b] += share * joined(n, line[b])
				}
			}
		}
	}
	best, from, to := leastGain, -1, -1
	for a := range k {
		for b := range a {
			if gain := gains[a*k+b] - joined(o.sizes[a], o.sizes[b]); gain > best {
				best, from, to = gain, a, b
			}
		}
	}
	for i, label := range o.labels {
		if label == from {
			o.count(i, -1)
			o.labels[i] = to
			o.count(i, 1)
		}
	}
	return from >= 0
}

// distances returns the VI from each sample.
func (o *overlap) distances() []float64 {
	distances := make([]float64, len(o.samples))
	for s, table := range o.shared {
		var sum float64
		for _, size := range o.sizes {
			sum += o.f[size]
		}
		for line := range slices.Chunk(table, len(o.sizes)) {
			var size int32
			for _, n := range line {
				size, sum = size+n, sum-2*o.f[n]
			}
			sum += o.f[size]
		}
		if sum > leastGain {
			distances[s] = sum / float64(len(o.labels))
		}
	}
	return distances
}
