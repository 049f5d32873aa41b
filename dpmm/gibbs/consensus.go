package gibbs

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

const consensusRounds = 10

// consensus returns the partition that most samples agree on, heaviest cluster first, and
// its clusters' moments.
//
// Each sampled cluster votes, for all its rows, for the consensus cluster that it overlaps
// most, and each row goes where it has most votes. Repeating that from the finest sample
// removes the clusters that most samples lack. The moments weigh each row by its votes,
// since a hard partition would make overlapping clusters too narrow.
func (c *chain) consensus(ctx context.Context, samples [][]int32) ([]int, []rows.Moments, error) {
	labels := convert[int](finest(samples))
	k := sortBySize(labels)
	for range consensusRounds {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		changed := false
		tally(samples, overlaps(samples, labels, k), c.n, k, func(i int, votes []float64) {
			if best := floats.MaxIdx(votes); votes[best] > votes[labels[i]] {
				labels[i], changed = best, true
			}
		})
		if k = sortBySize(labels); !changed {
			break
		}
	}

	// A sample that has merged two of the clusters would blur them, so it has no vote here.
	var whole [][]int32
	var targets [][]int
	for s, target := range overlaps(samples, labels, k) {
		if len(lists.Distinct(target)) == k {
			whole, targets = append(whole, samples[s]), append(targets, target)
		}
	}
	groups := c.noGroups(k)
	tally(whole, targets, c.n, k, func(i int, votes []float64) {
		votes[labels[i]]++ // so that no cluster is empty
		for g, count := range votes {
			if count > 0 {
				groups[g].Add(rows.Moments{Count: count / float64(len(whole)+1), Mean: c.row(i)}, 1)
			}
		}
	})

	order := lists.Descending(engine.Counts(groups))
	return lists.Pick(lists.Inverse(order), labels), lists.Pick(groups, order), nil
}

// finest returns the sample whose cluster sizes have the highest entropy.
func finest(samples [][]int32) []int32 {
	entropies := make([]float64, len(samples))
	for s, labels := range samples {
		shares := sizes(labels)
		floats.Scale(1/float64(len(labels)), shares)
		entropies[s] = stat.Entropy(shares)
	}
	return samples[floats.MaxIdx(entropies)]
}

func sizes[T int | int32](labels []T) []float64 {
	counts := make([]float64, slices.Max(labels)+1)
	for _, label := range labels {
		counts[label]++
	}
	return counts
}

// sortBySize renumbers the labels from the largest cluster down, and returns how many are in use.
func sortBySize(labels []int) int {
	copy(labels, lists.Pick(lists.Inverse(lists.Descending(sizes(labels))), labels))
	return slices.Max(labels) + 1
}

// overlaps returns, for each cluster of each sample, which of the k labels most of its rows have.
func overlaps(samples [][]int32, labels []int, k int) [][]int {
	targets := make([][]int, len(samples))
	for s, sample := range samples {
		table := make([]float64, (int(slices.Max(sample))+1)*k)
		for i, label := range sample {
			table[int(label)*k+labels[i]]++
		}
		for counts := range slices.Chunk(table, k) {
			targets[s] = append(targets[s], floats.MaxIdx(counts))
		}
	}
	return targets
}

// tally visits each of n rows with its votes for the k clusters.
func tally(samples [][]int32, targets [][]int, n, k int, visit func(i int, votes []float64)) {
	votes := make([]float64, k)
	for i := range n {
		clear(votes)
		for s, sample := range samples {
			votes[targets[s][sample[i]]]++
		}
		visit(i, votes)
	}
}
