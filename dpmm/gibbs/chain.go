package gibbs

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/gmm/gmm/internal/conjugate"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/rows"
)

var errSingular = errors.New("a cluster's scale is not positive definite to working precision; give a larger prior scale")

// A chain is a partition of the first n rows of a table, with what is needed to move it.
type chain struct {
	*model
	*table
	random *rand.Rand

	of       []*cluster // each row's; nil while the row is being placed
	clusters []*cluster
	vacant   *cluster   // the one that no row is in
	spare    []*cluster // closed, to be used again
	shared   *factor    // if tied: Ψ + nR of all the clusters together

	// Scratch space.
	scores     []float64
	parameters conjugate.Posterior
	proposal
	crossing crossing
	batch    batch
}

func newChain(m *model, t *table, seed uint64) *chain {
	c := &chain{
		model: m, table: t, random: rand.New(rand.NewPCG(seed, special.Mix(seed))), vacant: m.newCluster(),
		batch: m.newBatch(), proposal: proposal{sides: [2]*cluster{m.newSketch(), m.newSketch()}, whole: m.newSketch()},
	}
	if m.tied {
		c.shared = newFactor(m.form, m.d)
	}
	return c
}

// load makes the partition that of the labels, which are from 0.
func load[T int | int32](c *chain, labels []T) error {
	c.spare, c.clusters, c.of = append(c.spare, c.clusters...), c.clusters[:0], c.of[:0]
	var opened []*cluster
	for _, label := range labels {
		opened = append(opened, make([]*cluster, max(0, int(label)+1-len(opened)))...)
		if opened[label] == nil {
			opened[label] = c.open()
		}
		c.of = append(c.of, opened[label])
	}
	return c.rebuild()
}

// open lists a new cluster that has no rows.
func (c *chain) open() *cluster {
	if len(c.spare) == 0 {
		c.spare = append(c.spare, c.newCluster())
	}
	k := c.spare[len(c.spare)-1]
	c.spare = c.spare[:len(c.spare)-1]
	k.index, c.clusters = len(c.clusters), append(c.clusters, k)
	k.empty()
	copy(k.centre, c.prior.Mean)
	k.now.copy(c.vacant.now)
	k.more.copy(c.vacant.more)
	return k
}

func (c *chain) close(k *cluster) {
	last := c.clusters[len(c.clusters)-1]
	c.clusters[k.index], last.index = last, k.index
	c.clusters, c.spare = c.clusters[:len(c.clusters)-1], append(c.spare, k)
}

// rebuild sums every cluster again from its rows, which clears the rounding error of updates.
func (c *chain) rebuild() error {
	members := lists.Resize(c.batch.members, len(c.clusters))
	for k := range members {
		members[k] = members[k][:0]
	}
	for i, k := range c.of {
		if k != nil {
			members[k.index] = append(members[k.index], int32(i))
		}
	}
	for _, k := range c.clusters {
		c.sum(k, members[k.index])
	}
	c.batch.members = members
	return c.refactorAll()
}

// refactorAll brings all factors and scores up to date with the moments and the prior.
func (c *chain) refactorAll() error {
	if !c.tied && !c.vacant.refactor() {
		return errSingular
	}
	c.vacant.prepare(c.shared)
	return c.refactor(c.clusters...)
}

// refactor brings the factors and scores up to date after the moments of some clusters changed.
func (c *chain) refactor(changed ...*cluster) error {
	if c.tied {
		if changed = c.clusters; !c.pool(c.shared, changed) {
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

// pool sets f to the scale that tied clusters share.
func (c *chain) pool(f *factor, clusters []*cluster) bool {
	copy(c.scale, c.prior.Precision.Scale())
	for _, k := range clusters {
		k.addScale()
	}
	if c.rounding != nil {
		linalg.AddDiagonal(c.scale, float64(c.n), c.rounding)
	}
	return f.set(c.scale)
}

// moments returns those of every cluster. They are not copies.
func (c *chain) moments() []rows.Moments {
	groups := make([]rows.Moments, len(c.clusters))
	for g, k := range c.clusters {
		groups[g] = k.Moments
	}
	return groups
}

// logProb returns log p(rows, partition | hyperparameters).
func (c *chain) logProb() float64 {
	return c.logV(len(c.clusters)) + c.logJoint(c.clusters, c.shared)
}

// logJoint returns the clusters' terms of logProb. If they are tied, shared is their factor.
func (c *chain) logJoint(clusters []*cluster, shared *factor) (sum float64) {
	if c.tied {
		sum = c.ofPrecision(float64(c.n)) + c.ofScale(float64(c.n), shared)
	}
	for _, k := range clusters {
		if sum += c.ofSize(k.Count); !c.tied {
			sum += c.ofScale(k.Count, k.now)
		}
	}
	return sum
}

// gainOf returns how much logProb would rise if some clusters were replaced by fresh ones of the same
// rows. Unless they are tied, those need their factors.
func (c *chain) gainOf(old, fresh []*cluster) (float64, error) {
	k := len(c.clusters)
	gain := c.logV(k-len(old)+len(fresh)) - c.logV(k) - c.logJoint(old, c.shared)
	if c.tied {
		others := slices.DeleteFunc(slices.Clone(c.clusters), func(k *cluster) bool { return slices.Contains(old, k) })
		if !c.pool(c.whole.now, append(others, fresh...)) {
			return 0, errSingular
		}
	}
	return gain + c.logJoint(fresh, c.whole.now), nil
}

// labels returns each row's cluster, numbered in order of first appearance.
func (c *chain) labels() []int32 {
	labels, numbers := make([]int32, c.n), slices.Repeat([]int32{-1}, len(c.clusters))
	var seen int32
	for i, k := range c.of {
		if numbers[k.index] < 0 {
			numbers[k.index] = seen
			seen++
		}
		labels[i] = numbers[k.index]
	}
	return labels
}
