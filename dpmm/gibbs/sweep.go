package gibbs

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// negligible is how far below the best a score must lie for its probability to be less than
// the rounding error of the sum.
const negligible = 40

// sweep draws each row's cluster given those of all the others.
func (c *chain) sweep(ctx context.Context) error {
	for i := range c.n {
		if i%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := c.reassign(i); err != nil {
			return err
		}
	}
	return nil
}

// reassign draws row i's cluster. Most rows stay where they are, so a row is taken out
// first only where its own cluster cannot score it in place.
func (c *chain) reassign(i int) error {
	own := c.of[i]
	if c.keepClusters && own.Count == 1 {
		return nil
	}
	inPlace, stay := !c.tied && own.Count > 1, 0.0
	if inPlace {
		stay = own.stay.score(c.row(i), own.centre)
	}
	if !inPlace || math.IsNaN(stay) {
		if err := c.detach(i, inPlace); err != nil {
			return err
		}
		_, err := c.place(i)
		return err
	}

	// The row leaves if a uniform falls below the others' share. That is at most K times the odds
	// of the best of them, so most rows stay without any exponential.
	c.scoreRow(i, own)
	logUniform := -c.random.ExpFloat64()
	if logUniform > slices.Max(c.scores)-stay+math.Ln2*float64(bits.Len(uint(len(c.clusters)))) {
		return nil
	}
	last := len(c.scores) - 1 // staying must come last in the running sum
	c.scores[own.index], c.scores[last] = c.scores[last], stay
	switch chosen, _ := pick(c.scores, math.Exp(logUniform)); chosen {
	case last:
		return nil
	case own.index:
		return c.move(i, last)
	default:
		return c.move(i, chosen)
	}
}

// place draws a cluster for row i, which has none, and returns the log probability of that choice.
func (c *chain) place(i int) (logProb float64, _ error) {
	c.scoreRow(i, nil)
	chosen, share := pick(c.scores, c.random.Float64())
	return math.Log(share), c.move(i, chosen)
}

// scoreRow sets the scores to those of row i for joining each cluster, and last a new one.
// That for its own, if it has one, is -Inf.
func (c *chain) scoreRow(i int, own *cluster) {
	c.scores = c.scores[:0]
	for _, k := range c.clusters {
		if k == own {
			c.scores = append(c.scores, math.Inf(-1))
		} else {
			c.scores = append(c.scores, c.joinScore(i, k))
		}
	}
	c.scores = append(c.scores, c.opening(len(c.clusters))+c.joinScore(i, c.vacant))
}

// joinScore scores a whole tile at once where it can. A row that moves spoils the scores of
// only two clusters, unless they are tied.
func (c *chain) joinScore(i int, k *cluster) float64 {
	if c.tied || c.form != priors.Full {
		return k.join.score(c.row(i), k.centre)
	}
	if tile := i / kernel.Strip; k.scored != tile {
		c.score(k, tile)
	}
	return k.scores[i%kernel.Strip]
}

// move puts row i into the cluster of that index, which is a new one if it is past the last.
func (c *chain) move(i, index int) error {
	switch {
	case index < 0:
		return errSingular
	case index == rows.MaxComponents:
		return fmt.Errorf("the sampler passed the limit of %d clusters; give a smaller concentration or a wider prior", rows.MaxComponents)
	case index == len(c.clusters):
		c.open()
	}
	from, to := c.of[i], c.clusters[index]
	c.of[i] = to
	if !to.update(c.row(i), 1, c.shared) || from != nil && !from.update(c.row(i), -1, c.shared) {
		return c.rebuild()
	}
	return nil
}

// detach takes row i out of its cluster: with resum set, by summing the other rows again.
func (c *chain) detach(i int, resum bool) error {
	own := c.of[i]
	c.of[i] = nil
	if own.Count == 1 {
		c.close(own)
	}
	if resum || !own.update(c.row(i), -1, c.shared) {
		return c.rebuild()
	}
	return nil
}

// pick returns the index at which the running sum of exp(score) passes the given share of its
// total, and that index's own share. It is -1 if the scores are not finite. It overwrites them.
func pick(scores []float64, uniform float64) (index int, share float64) {
	best, total := slices.Max(scores), 0.0
	for k, score := range scores {
		if scores[k] = 0; !(score < best-negligible) {
			scores[k] = math.Exp(score - best)
		}
		total += scores[k]
	}
	target, sum := min(uniform, 1-0x1p-52)*total, 0.0
	for k, odds := range scores {
		if sum += odds; sum > target {
			return k, odds / total
		}
	}
	return -1, 0
}
