package gibbs

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/rows"
)

// negligible is how far below the best a score must lie for its probability to be less than
// the rounding error of the sum.
const negligible = 40

var errSingular = errors.New("a cluster's scale is not positive definite to working precision; give a larger prior scale")

// A chain is a partition of the rows, with what is needed to move it.
type chain struct {
	*model
	x      []float64 // row after row
	random *rand.Rand
	alpha  float64

	of       []*cluster // each row's; nil while the row is being placed
	clusters []*cluster
	vacant   *cluster   // the one that no row is in
	spare    []*cluster // closed, to be used again
	shared   *factor    // if tied: Ψ + nR of all the clusters together

	scores  []float64
	sides   [2]*cluster // of a split
	members []int
	second  []bool // whether each member goes to the second side
}

func newChain(m *model, x []float64, labels []int, alpha float64, seed uint64) (*chain, error) {
	c := &chain{
		model: m, x: x, alpha: alpha, random: rand.New(rand.NewPCG(seed, special.Mix(seed))),
		of: make([]*cluster, m.n), vacant: m.newCluster(m.tied), sides: [2]*cluster{m.newCluster(false), m.newCluster(false)},
	}
	if m.tied {
		c.shared = newFactor(m.form, m.d)
	} else if !c.vacant.refactor() {
		return nil, errSingular
	}
	c.vacant.prepare(c.shared)
	opened := map[int]*cluster{}
	for i, label := range labels {
		if opened[label] == nil {
			opened[label] = c.open()
		}
		c.of[i] = opened[label]
	}
	return c, c.rebuild()
}

func (c *chain) row(i int) []float64 { return c.x[i*c.d : (i+1)*c.d] }

// open lists a new cluster that has no rows.
func (c *chain) open() *cluster {
	if len(c.spare) == 0 {
		c.spare = append(c.spare, c.newCluster(c.tied))
	}
	k := c.spare[len(c.spare)-1]
	c.spare = c.spare[:len(c.spare)-1]
	k.index, c.clusters = len(c.clusters), append(c.clusters, k)
	k.empty()
	if copy(k.centre, c.prior.Mean); !c.tied {
		copy(k.now.whiten, c.vacant.now.whiten)
		k.now.logDet = c.vacant.now.logDet
	}
	return k
}

func (c *chain) close(k *cluster) {
	last := c.clusters[len(c.clusters)-1]
	c.clusters[k.index], last.index = last, k.index
	c.clusters, c.spare = c.clusters[:len(c.clusters)-1], append(c.spare, k)
}

// rebuild sums every cluster again from its rows, which clears the rounding error of updates.
func (c *chain) rebuild() error {
	for _, k := range c.clusters {
		k.empty()
	}
	for i, k := range c.of {
		if k != nil {
			k.add(c.row(i), 1)
		}
	}
	return c.refactor(c.clusters...)
}

// refactor brings the factors and scores up to date after the moments of some clusters changed.
func (c *chain) refactor(changed ...*cluster) error {
	if c.tied {
		changed = c.clusters
		copy(c.scale, c.prior.Precision.Scale())
		for _, k := range changed {
			k.addScale()
		}
		if c.rounding != nil {
			linalg.AddDiagonal(c.scale, float64(c.n), c.rounding)
		}
		if !c.shared.set(c.scale) {
			return errSingular
		}
	}
	for _, k := range changed {
		if !c.tied && !k.refactor() {
			return errSingular
		}
		k.prepare(c.shared)
	}
	return nil
}

// sweep draws each row's cluster given those of all the others.
func (c *chain) sweep(ctx context.Context) error {
	logAlpha := math.Log(c.alpha)
	for i := range c.n {
		if i%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := c.reassign(i, logAlpha); err != nil {
			return err
		}
	}
	return c.rebuild()
}

// reassign draws row i's cluster. Most rows stay where they are, so a row is taken out
// first only where its own cluster cannot score it in place.
func (c *chain) reassign(i int, logAlpha float64) error {
	x, own := c.row(i), c.of[i]
	inPlace, stay := !c.tied && own.Count > 1, 0.0
	if inPlace {
		stay = own.stay.score(x, own.centre)
	}
	if !inPlace || math.IsNaN(stay) {
		if err := c.detach(i, inPlace); err != nil {
			return err
		}
		own = nil
	}

	c.scores = c.scores[:0]
	for _, k := range c.clusters {
		if k == own {
			c.scores = append(c.scores, stay)
		} else {
			c.scores = append(c.scores, k.join.score(x, k.centre))
		}
	}
	c.scores = append(c.scores, logAlpha+c.vacant.join.score(x, c.vacant.centre))
	chosen := c.draw(c.scores)
	switch {
	case chosen < 0:
		return errSingular
	case chosen == rows.MaxComponents:
		return fmt.Errorf("the sampler passed the limit of %d clusters; give a smaller concentration or a wider prior", rows.MaxComponents)
	case chosen == len(c.clusters):
		c.open()
	case c.clusters[chosen] == own:
		return nil
	}

	to := c.clusters[chosen]
	c.of[i] = to
	if !to.update(x, 1, c.shared) || own != nil && !own.update(x, -1, c.shared) {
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

// draw returns an index with probability proportional to exp(score), or -1 if the scores are
// not finite. It overwrites them.
func (c *chain) draw(scores []float64) int {
	best, total := slices.Max(scores), 0.0
	for k, score := range scores {
		if score > best-negligible || score == best {
			total += math.Exp(score - best)
		}
		scores[k] = total
	}
	target := c.random.Float64() * total
	return slices.IndexFunc(scores, func(sum float64) bool { return sum > target })
}

// drawConcentration draws α given the number of clusters K: with η ~ Beta(α+1, n), it is a
// mixture of two Gamma distributions (Escobar and West 1995).
func (c *chain) drawConcentration(prior priors.Gamma) {
	n := float64(c.n)
	rate := prior.Rate - math.Log(distuv.Beta{Alpha: c.alpha + 1, Beta: n, Src: c.random}.Rand())
	shape := prior.Shape + float64(len(c.clusters)-1)
	if c.random.Float64()*(shape+n*rate) < shape {
		shape++
	}
	c.alpha = max(1e-300, distuv.Gamma{Alpha: shape, Beta: rate, Src: c.random}.Rand())
}

// moments returns those of every cluster but the ones left out. They are not copies.
func (c *chain) moments(except ...*cluster) []rows.Moments {
	var groups []rows.Moments
	for _, k := range c.clusters {
		if !slices.Contains(except, k) {
			groups = append(groups, k.Moments)
		}
	}
	return groups
}

// logProb returns log p(rows, partition | α).
func (c *chain) logProb() (float64, error) {
	sum, err := c.logJoint(c.moments(), c.alpha)
	return sum + special.LogGamma(c.alpha) - special.LogGamma(c.alpha+float64(c.n)), err
}

// labels returns each row's cluster, numbered in order of first appearance.
func (c *chain) labels() []int32 {
	labels, numbers := make([]int32, c.n), make([]int32, len(c.clusters))
	var seen int32
	for i, k := range c.of {
		if numbers[k.index] == 0 {
			seen++
			numbers[k.index] = seen
		}
		labels[i] = numbers[k.index] - 1
	}
	return labels
}
