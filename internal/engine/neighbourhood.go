package engine

import (
	"math"
	"slices"

	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/rows"
)

// leastResponsibility is the least for which a row counts as a member of a component.
const leastResponsibility = 1e-3

// A neighbourhood knows which rows each component of a state touches, so that a move can be
// tried on those rows alone.
type neighbourhood struct {
	*stage
	State

	// pool holds the rows. If they are too many it is an importance sample, in which a
	// typical member of component k was kept with the probability thinning[k].
	pool     *sample.Rows
	thinning []float64

	members  [][]member        // of each component, in order of row
	overlaps []map[int]float64 // for each component, Σ w rᵢrⱼ with the others
}

type member struct {
	row            int
	responsibility float64
}

func (r *run) neighbourhood() (*neighbourhood, error) {
	k := r.components()
	h := &neighbourhood{
		stage: r.stage, State: r.State, pool: r.rows, thinning: slices.Repeat([]float64{1}, k),
		members: make([][]member, k), overlaps: make([]map[int]float64, k),
	}
	if h.pool == nil {
		if err := h.drawPool(); err != nil {
			return nil, err
		}
	}
	data := r.data
	if !r.private() {
		data = h.pool.Data()
	}
	for c := range h.overlaps {
		h.overlaps[c] = map[int]float64{}
	}
	return h, data.Scan(r.ctx, &r.Model.Scorer, 1, h.enrol)
}

// enrol adds the rows of a tile of the pool to their components.
func (h *neighbourhood) enrol(tile *pass.Tile) {
	owners, _ := tile.Likeliest(len(h.members))
	for k := range h.members {
		for i, r := range tile.Resp[k*tile.Stride:][:tile.Rows] {
			if r >= leastResponsibility {
				h.members[k] = append(h.members[k], member{tile.First + i, r})
			}
		}
	}
	shared := make([]float64, len(h.members))
	for k, members := range h.members {
		recent := len(members)
		for recent > 0 && members[recent-1].row >= tile.First {
			recent--
			if m := members[recent]; int(owners[m.row-tile.First]) != k {
				shared[owners[m.row-tile.First]] += h.pool.Weights[m.row] * m.responsibility
			}
		}
		for _, m := range members[recent:] {
			if owner := int(owners[m.row-tile.First]); shared[owner] > 0 {
				h.overlaps[k][owner] += shared[owner]
				h.overlaps[owner][k] += shared[owner]
				shared[owner] = 0
			}
		}
	}
}

// drawPool samples about equally many rows from each component, and adds all the rows that
// fit worst, among which a rare group would be. Weights are divided by the chance of being kept.
func (h *neighbourhood) drawPool() error {
	n, _ := h.data.Dims()
	size, scorer := h.poolRows(), &h.Model.Scorer
	for k, m := range h.Summary.Moments {
		h.thinning[k] = min(1, float64(size/2)/float64(len(h.thinning))/(float64(n)*m.Count/h.data.Weight()))
	}
	// A row's luck is below 1 if it is drawn.
	luck := func(row int, owner int32) float64 { return special.Uniform(h.Seed+1, row) / h.thinning[owner] }
	misfit := func(tile *pass.Tile, i int, owner int32) float64 {
		return scorer.Components[owner].Offset - tile.LogNormalizer[i]
	}

	indices, err := sample.Highest(h.ctx, h.data, scorer, size*5/8, h.threads, func(dst []float64, tile *pass.Tile) {
		owners, _ := tile.Likeliest(len(h.thinning))
		for i, k := range owners {
			if dst[i] = misfit(tile, i, k); luck(tile.First+i, k) < 1 {
				dst[i] = math.MaxFloat64
			}
		}
	})
	if err != nil {
		return err
	}
	if h.pool, err = sample.Gather(h.ctx, h.data, indices); err != nil {
		return err
	}

	// Every row that fits worse than the best of the undrawn ones is in the pool for certain.
	owners, misfits, bar := make([]int32, len(indices)), make([]float64, len(indices)), math.Inf(1)
	err = h.pool.Data().Scan(h.ctx, scorer, 1, func(tile *pass.Tile) {
		likeliest, _ := tile.Likeliest(len(h.thinning))
		for i, k := range likeliest {
			row := tile.First + i
			owners[row], misfits[row] = k, misfit(tile, i, k)
			if luck(indices[row], k) >= 1 {
				bar = min(bar, misfits[row])
			}
		}
	})
	for row, k := range owners {
		if misfits[row] < bar {
			h.pool.Weights[row] /= h.thinning[k]
		}
	}
	return err
}

// partners returns up to n components that k might join: first those that it overlaps most,
// and then the nearest.
func (h *neighbourhood) partners(k, n int) []int {
	components := h.Model.Scorer.Components
	closeness := make([]float64, len(components))
	for j, other := range components {
		if closeness[j] = h.overlaps[k][j]; closeness[j] == 0 && len(h.overlaps[k]) < n {
			closeness[j] = -min(linalg.Distance(other.Whiten, components[k].Mean, other.Mean),
				linalg.Distance(components[k].Whiten, other.Mean, components[k].Mean))
		}
	}
	closeness[k] = math.Inf(-1)
	return descending(closeness)[:min(n, len(components)-1)]
}

// zip calls visit for each row that is in either list, with its responsibility in each.
func zip(a, b []member, visit func(row int, p, q float64)) {
	for len(a) > 0 || len(b) > 0 {
		switch {
		case len(b) == 0 || len(a) > 0 && a[0].row < b[0].row:
			visit(a[0].row, a[0].responsibility, 0)
			a = a[1:]
		case len(a) == 0 || b[0].row < a[0].row:
			visit(b[0].row, 0, b[0].responsibility)
			b = b[1:]
		default:
			visit(a[0].row, a[0].responsibility, b[0].responsibility)
			a, b = a[1:], b[1:]
		}
	}
}

// sharedEntropy returns the entropy of assignment that is lost when two components merge.
func (h *neighbourhood) sharedEntropy(i, j int) (entropy float64) {
	zip(h.members[i], h.members[j], func(row int, p, q float64) {
		if p > 0 && q > 0 {
			entropy += h.pool.Weights[row] * (p*math.Log(1+q/p) + q*math.Log(1+p/q))
		}
	})
	return entropy
}

// localRule returns the rule for replacing the given components.
func (h *neighbourhood) localRule(components []int) Rule {
	held := make([]rows.Moments, 0, h.components())
	for k, m := range h.Summary.Moments {
		if !slices.Contains(components, k) {
			held = append(held, m)
		}
	}
	return h.rule.Local(h.Model, held)
}

// localStage returns the problem of refitting the given components to at most limit of their
// rows, each weighted by its responsibility and the scale. It returns nil if they have none.
func (h *neighbourhood) localStage(components []int, scale float64, limit int) *stage {
	members := h.members[components[0]]
	for _, k := range components[1:] {
		union := make([]member, 0, len(members)+len(h.members[k]))
		zip(members, h.members[k], func(row int, p, q float64) { union = append(union, member{row, p + q}) })
		members = union
	}
	if len(members) == 0 {
		return nil
	}
	if len(members) > limit {
		members = Pick(members, sample.Stratified(len(members), limit, h.Seed))
	}
	indices := make([]int, len(members))
	for i, m := range members {
		indices[i] = m.row
	}
	local := h.pool.Subset(indices)
	for i, m := range members {
		local.Weights[i] *= scale * m.responsibility
	}
	return &stage{Problem: h.Problem, ctx: h.ctx, rows: local, data: local.Data(), rule: h.localRule(components), threads: 1}
}
