package engine

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/internal/special"
	"github.com/gmm/gmm/rows"
)

// A neighbourhood knows which rows each component of a state touches, so that a move can be
// tried on those rows alone.
type neighbourhood struct {
	*stage
	State
	ledger *ledger // nil if the number of components is exact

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

// neighbourhood returns that of the run's state, in the memory of its last one.
func (r *run) neighbourhood() (*neighbourhood, error) {
	if r.around != nil && !r.Exact {
		r.around.stage = r.stage
		return r.around, nil
	}
	k := r.components()
	h := &neighbourhood{
		stage: r.stage, State: r.State, pool: r.rows, thinning: slices.Repeat([]float64{1}, k),
		members: lists.Resize(r.members, k), overlaps: make([]map[int]float64, k),
	}
	if !r.Exact { // an exchange turns on small differences between gains, so none is remembered
		h.ledger = &r.ledger
		h.ledger.update(r.Summary.Moments)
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
		h.members[c] = slices.Grow(h.members[c][:0], int(float64(h.pool.Len())*r.Summary.Moments[c].Count/r.data.Weight()))
	}
	r.members, r.around = h.members, h
	return h, data.Scan(r.ctx, &r.Model.Scorer, 1, h.enrol)
}

// enrol adds the rows of a tile of the pool to their components.
func (h *neighbourhood) enrol(tile *pass.Tile) {
	owners, _ := tile.Likeliest(len(h.members))
	shared := make([]float64, len(h.members))
	var recent [pass.MaxTileRows]member
	for k, members := range h.members {
		count := 0
		for i, r := range tile.Resp[k*tile.Stride:][:tile.Rows] {
			recent[count] = member{tile.First + i, r}
			count += lists.OneIf(r >= leastResponsibility)
		}
		h.members[k] = append(members, recent[:count]...)
		if count == 0 || h.Model.Scorer.Hard {
			continue
		}
		for _, m := range recent[:count] {
			shared[owners[m.row-tile.First]] += h.pool.Weights[m.row] * m.responsibility
		}
		for owner, overlap := range shared {
			if overlap > 0 && owner != k {
				h.overlaps[k][owner] += overlap
				h.overlaps[owner][k] += overlap
			}
		}
		clear(shared)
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

	// Half of the pool is drawn by luck, and an eighth is room for the misfits.
	indices, err := sample.Highest(h.ctx, h.data, scorer, size/2+size/8, h.threads, func(dst []float64, tile *pass.Tile) {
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
	others := slices.DeleteFunc(lists.Descending(closeness), func(j int) bool { return j == k })
	return others[:min(n, len(others))]
}

// union returns the rows that are in either list, with the sum of their responsibilities.
func union(a, b []member) []member {
	both, i, j := make([]member, 0, len(a)+len(b)), 0, 0
	for i < len(a) && j < len(b) {
		p, q := a[i], b[j]
		fromA, fromB := lists.OneIf(p.row <= q.row), lists.OneIf(q.row <= p.row)
		both = append(both, member{min(p.row, q.row), float64(fromA)*p.responsibility + float64(fromB)*q.responsibility})
		i, j = i+fromA, j+fromB
	}
	return append(append(both, a[i:]...), b[j:]...)
}

const entropyBatch = 4 * kernel.Strip // ratios whose logarithms are taken at once

var entropyRoom = sync.Pool{New: func() any { return new([2 * entropyBatch]float64) }}

// sharedEntropy returns the entropy of assignment that is lost when two components merge:
// Σ w (p log(1 + q/p) + q log(1 + p/q)) over the rows with a responsibility p and q in each.
func (h *neighbourhood) sharedEntropy(first, second int) (entropy float64) {
	if h.Model.Scorer.Hard {
		return 0
	}
	set, _ := kernel.Active()
	work := entropyRoom.Get().(*[2 * entropyBatch]float64)
	defer entropyRoom.Put(work)
	ratios, factors := work[:entropyBatch], work[entropyBatch:]
	a, b := h.members[first], h.members[second]
	for i, j := 0, 0; i < len(a) && j < len(b); {
		count := 0
		for i < len(a) && j < len(b) && count < entropyBatch {
			row, other, p, q := a[i].row, b[j].row, a[i].responsibility, b[j].responsibility
			ratios[count], factors[count] = q/p, h.pool.Weights[row]*p
			ratios[count+1], factors[count+1] = p/q, h.pool.Weights[row]*q
			i, j, count = i+lists.OneIf(row <= other), j+lists.OneIf(other <= row), count+2*lists.OneIf(row == other)
		}
		set.Log1p(ratios, 1, 1, 0)
		entropy += floats.Dot(factors[:count], ratios[:count])
	}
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
		members = union(members, h.members[k])
	}
	if len(members) == 0 {
		return nil
	}
	if len(members) > limit {
		members = lists.Pick(members, sample.Stratified(len(members), limit, h.Seed))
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
