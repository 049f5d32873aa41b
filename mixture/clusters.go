package mixture

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
)

// This file scores rows under a Composite.

// LogProb returns the log density at x. As in gonum, it panics unless x has length Dim.
func (c *Composite) LogProb(x []float64) float64 {
	_, _, logDensity := c.Label(x)
	return logDensity
}

// Label returns the most probable cluster of x, its probability, and the log density at x.
// It panics unless x has length Dim.
func (c *Composite) Label(x []float64) (cluster int, probability, logDensity float64) {
	mustFit(x, c.Dim())
	z, scores := borrow(c.encoding.width()), c.terms.borrowScores()
	defer scratch.Put(z)
	defer scratch.Put(scores)
	logJacobian := c.encoding.Encode(*z, x)
	resp, logDensity := c.posterior(*scores, *z)
	for i, members := range c.members {
		var sum float64
		for _, k := range members {
			sum += resp[k]
		}
		if sum > probability {
			cluster, probability = i, sum
		}
	}
	if cluster == c.count {
		cluster = NoiseCluster
	}
	return cluster, min(probability, 1), logDensity + logJacobian
}

// posterior returns the probability of each choice given an encoded row, in the storage of
// scores, and the row's log density.
func (c *Composite) posterior(scores, z []float64) (resp []float64, logDensity float64) {
	y := z[:c.terms.dim]
	if c.numeric != nil {
		scoreRow(&c.terms.scorer, scores, y)
	} else {
		for k := range scores {
			scores[k] = c.terms.scorer.Components[k].Offset
		}
	}
	c.addCodes(scores, z)
	logDensity, resp = floats.LogSumExp(scores), scores[:c.terms.choices()]
	if finite(floats.Max(resp)) {
		softmax(resp)
		return resp, logDensity
	}
	clear(resp) // so far out that the nearest component takes all
	k, _, _ := c.numeric.Label(y)
	if k == NoiseCluster {
		k = c.terms.listed
	}
	resp[k] = 1
	return resp, logDensity
}

// addCodes adds each term's log probability of the codes in an encoded row.
func (c *Composite) addCodes(scores, z []float64) {
	for t, code := range z[c.terms.dim:] {
		if !math.IsNaN(code) {
			floats.Add(scores, c.logTables[t][int(code)])
		}
	}
}

// Predict labels and scores the rows of x in parallel. A value that is infinite, or beyond
// ±1e150, is an error.
func (c *Composite) Predict(ctx context.Context, x mat.Matrix) (*Prediction, error) {
	n, err := countRows(x, c.Dim())
	if err != nil {
		return nil, err
	}
	set, err := kernel.Active()
	if err != nil {
		return nil, err
	}
	p := &Prediction{Cluster: make([]int, n), Probability: make([]float64, n), LogDensity: make([]float64, n)}
	if c.IsGrouped() {
		p.Component = make([]int, n)
	}
	err = c.scan(ctx, x, func(t *pass.Tile) {
		copy(p.LogDensity[t.First:], t.LogNormalizer[:t.Rows])
		c.label(p, t, set)
	})
	if err != nil {
		return nil, err
	}
	return p, nil
}

// label fills in the clusters of a tile's rows, their probabilities and their components.
func (c *Composite) label(p *Prediction, t *pass.Tile, set *kernel.Set) {
	n := kernel.InStrips(t.Rows)
	space := borrow((len(c.members) + 1) * n)
	defer scratch.Put(space)
	top, sums := (*space)[:n], kernel.Lines{Data: (*space)[n:], Stride: n, Count: len(c.members), Len: n}
	for cluster := range c.members {
		c.sumOver(sums.Line(cluster), cluster, t)
	}
	var storage [pass.MaxTileRows]int32
	best, clusters := storage[:n], p.Cluster[t.First:][:t.Rows]
	set.PickBest(sums, top, best)
	for i, probability := range top[:t.Rows] {
		if clusters[i] = int(best[i]); clusters[i] == c.count {
			clusters[i] = NoiseCluster
		}
		if probability > 1 { // by rounding
			probability = 1
		}
		p.Probability[t.First+i] = probability
	}
	if p.Component == nil {
		return
	}
	set.PickBest(kernel.Lines{Data: t.Resp, Stride: t.Stride, Count: c.terms.choices(), Len: n}, top, best)
	for i, cluster := range clusters {
		component := int(best[i])
		if cluster == NoiseCluster {
			component = NoiseCluster
		} else if component >= len(c.clusters) || c.clusters[component] != cluster { // outweighed by several
			component = slices.MaxFunc(c.members[cluster], func(a, b int) int { return cmp.Compare(t.Resp[a*t.Stride+i], t.Resp[b*t.Stride+i]) })
		}
		p.Component[t.First+i] = component
	}
}

// sumOver stores a cluster's probability for each row of a tile in sum, and returns it.
func (c *Composite) sumOver(sum []float64, cluster int, t *pass.Tile) []float64 {
	members := c.members[cluster]
	copy(sum, t.Resp[members[0]*t.Stride:])
	for _, k := range members[1:] {
		floats.Add(sum, t.Resp[k*t.Stride:][:len(sum)])
	}
	return sum
}

// Responsibilities stores in dst the probability of each cluster given each row of x: Len
// columns, and then one for the noise if there is any. Each row sums to 1. An empty dst is
// resized; any other of the wrong shape panics.
func (c *Composite) Responsibilities(ctx context.Context, dst *mat.Dense, x mat.Matrix) error {
	return c.Shares(ctx, dst, nil, x)
}

// Shares is Responsibilities. Unless logDensities is nil, it also stores there that of each row.
func (c *Composite) Shares(ctx context.Context, dst *mat.Dense, logDensities []float64, x mat.Matrix) error {
	n, err := countRows(x, c.Dim())
	if err != nil {
		return err
	}
	reuse(dst, n, len(c.members))
	raw := dst.RawMatrix()
	return c.scan(ctx, x, func(t *pass.Tile) {
		if logDensities != nil {
			copy(logDensities[t.First:][:t.Rows], t.LogNormalizer)
		}
		sum := borrow(t.Rows)
		defer scratch.Put(sum)
		for cluster := range c.members {
			for i, r := range c.sumOver(*sum, cluster, t) {
				raw.Data[(t.First+i)*raw.Stride+cluster] = min(r, 1)
			}
		}
	})
}

// scan visits the tiles of x concurrently, with responsibilities that sum to 1 over the choices.
// Rows are encoded a block at a time, so no copy of x is made.
func (c *Composite) scan(ctx context.Context, x mat.Matrix, visit func(*pass.Tile)) error {
	// A block has enough rows to repay the planning of a pass, and few enough to share out.
	const blockRows = 8 * pass.MaxTileRows

	n, _ := x.Dims()
	if n == 0 {
		return ctx.Err()
	}
	if c.identity {
		return pass.Score(ctx, x, &c.terms.scorer, c.terms.threads, func(t *pass.Tile) {
			c.finish(t, x)
			visit(t)
		})
	}
	width := c.encoding.width()
	return parallel.For(ctx, c.terms.threads, (n+blockRows-1)/blockRows, func(_, block int) error {
		first := block * blockRows
		count := min(blockRows, n-first)
		space := borrow(count * (width + 1))
		defer scratch.Put(space)
		z, logJacobian := mat.NewDense(count, width, (*space)[count:]), (*space)[:count]
		row := make([]float64, c.Dim())
		for i := range count {
			if err := readRow(row, x, first+i); err != nil {
				return err
			}
			logJacobian[i] = c.encoding.Encode(z.RawRowView(i), row)
		}
		return c.scanNumeric(ctx, z, func(t *pass.Tile) {
			c.finish(t, z)
			floats.Add(t.LogNormalizer[:t.Rows], logJacobian[t.First:][:t.Rows])
			placed := *t
			placed.First += first
			visit(&placed)
		})
	})
}

// scanNumeric visits encoded rows with the responsibilities that their numeric values give.
func (c *Composite) scanNumeric(ctx context.Context, z *mat.Dense, visit func(*pass.Tile)) error {
	n, _ := z.Dims()
	if c.numeric != nil {
		return pass.Score(ctx, z.Slice(0, n, 0, c.terms.dim), &c.terms.scorer, 1, visit)
	}
	const height = pass.MaxTileRows
	resp, logNormalizer := make([]float64, height*c.terms.terms()), make([]float64, height)
	for first := 0; first < n; first += height {
		for k, share := range c.terms.shares() {
			lists.Fill(resp[k*height:][:height], share)
		}
		clear(logNormalizer)
		visit(&pass.Tile{First: first, Rows: min(height, n-first), Stride: height, Resp: resp, LogNormalizer: logNormalizer})
	}
	return nil
}

// finish takes a tile of the encoded rows z from the responsibilities of their numeric values to
// those of the whole rows, among the choices.
func (c *Composite) finish(t *pass.Tile, z mat.Matrix) {
	// Below this, responsibilities that the kernels rounded to zero might count.
	const faint = 1e-200

	if len(c.logTables) > 0 {
		c.weighByCodes(t, z.(*mat.Dense))
	}
	if len(c.logTables) > 0 || c.terms.terms() > c.terms.choices() {
		c.terms.confine(t, faint)
	}
	c.terms.rescore(t, z, c.posterior)
}

// weighByCodes multiplies the responsibilities by the probability of each row's codes, relative
// to the greatest, and brings the log normaliser up to date.
func (c *Composite) weighByCodes(t *pass.Tile, z *mat.Dense) {
	space := c.terms.borrowScores()
	defer scratch.Put(space)
	scores := *space
	for i := range t.Rows {
		clear(scores)
		c.addCodes(scores, z.RawRowView(t.First+i))
		top, sum := floats.Max(scores), 0.0
		for k, score := range scores {
			if r := &t.Resp[k*t.Stride+i]; *r > 0 {
				*r *= math.Exp(score - top)
				sum += *r
			}
		}
		t.LogNormalizer[i] += top + math.Log(sum)
	}
}
