package gibbs

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// negligible is how far below the best a score must lie for its probability to be less than
// the rounding error of the sum.
const negligible = 40

// faint is how far below it a score must lie for a bound or a proposal to pass over it.
const faint = 14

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
	uniform := c.random.Float64() // the row leaves if this falls below the other clusters' share
	if c.surelyStays(i, uniform) {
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
		_, err := c.place(i, uniform)
		return err
	}
	c.scoreRow(i, own)
	last := len(c.scores) - 1 // staying must come last in the running sum
	c.scores[own.index], c.scores[last] = c.scores[last], stay
	switch chosen, _ := pick(c.scores, uniform); chosen {
	case last:
		return nil
	case own.index:
		return c.move(i, last)
	default:
		return c.move(i, chosen)
	}
}

// surelyStays reports whether a bound on the other clusters' share of row i is below the uniform.
// That settles most rows without a logarithm or an exponential.
func (c *chain) surelyStays(i int, uniform float64) bool {
	own := c.of[i]
	if c.tied || c.form != priors.Full || own.Count == 1 {
		return false
	}
	tile, lane := i/kernel.Strip, uint(i)%kernel.Strip
	if own.scored != tile {
		c.score(own, tile)
	}
	// log(1 - u) ≥ -u/√(1 - u). Past 1 the root is NaN, and so are the odds.
	u := 2 * own.stay.c * own.stretch * own.exponents[lane]
	stay := own.stay.offset + own.stay.power*u/math.Sqrt(1-u)
	odds := expAbove(c.opening(len(c.clusters))+c.joinScore(i, c.vacant)-stay) + float64(len(c.clusters))*expAbove(-faint)
	for _, k := range c.clusters {
		if k.scored != tile {
			c.score(k, tile)
		}
		if lead := k.scores[lane] - stay; lead > -faint && k != own {
			odds += expAbove(lead)
		}
	}
	return odds < uniform*(1+odds)
}

// expAbove returns at least exp(x), and at most 7% more unless x is far from 0. It joins the powers
// of 2 by straight lines, as the bits of a float do.
func expAbove(x float64) float64 {
	switch {
	case x < -negligible:
		x = -negligible
	case !(x < negligible):
		return math.Inf(1)
	}
	return math.Float64frombits(uint64(int64((x*math.Log2E + 1023) * 0x1p52)))
}

// place draws a cluster for row i, which has none, and returns the log probability of that choice.
func (c *chain) place(i int, uniform float64) (logProb float64, _ error) {
	c.scoreRow(i, nil)
	chosen, share := pick(c.scores, uniform)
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
