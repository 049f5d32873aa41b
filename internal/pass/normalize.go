package pass

import "math"

// soft reports whether a row can be shared among scores.
func (p *plan) soft() bool { return !p.Hard && p.scores() > 1 }

// normalize turns the scores into responsibilities times weights. It returns the sum of each
// line, and the lowest of the rows' best scores.
func (w *worker) normalize(p *plan, weights []float64) (sums []float64, worst float64) {
	sums = w.sumSpace.take(p.scores())
	if p.soft() {
		return sums, w.softmax(p, weights, sums)
	}
	worst = w.pickBest(p, weights)
	if p.scores() == 1 {
		copy(w.scores.Line(0), weights)
		_, _, sums[0] = p.set.Extent(weights)
		return sums, worst
	}
	clear(sums)
	clear(w.scores.Data)
	for i, k := range w.best[:len(weights)] {
		w.scores.Data[int(k)*w.scores.Stride+i] = weights[i]
		sums[k] += weights[i]
	}
	return sums, worst
}

func (w *worker) softmax(p *plan, weights, sums []float64) (worst float64) {
	lines := w.rowSpace.lines(3, w.scores)
	w.top, w.rest = lines.Line(0), lines.Line(1)
	factor := lines.Line(2)
	p.set.Exponentiate(w.scores, weights, w.top, w.rest, factor)
	worst = w.placeLost(p, weights, func(i, k int) {
		w.keepOnly(k, i, 1, 0)
		w.rest[i], factor[i] = 0, weights[i]
	})
	p.set.Scale(sums, w.scores, factor)
	return worst
}

// pickBest fills in top and best, and returns the lowest top.
func (w *worker) pickBest(p *plan, weights []float64) (worst float64) {
	w.top = w.rowSpace.take(len(weights))
	p.set.PickBest(w.scores, w.top, w.best[:len(weights)])
	return w.placeLost(p, weights, func(i, k int) { w.best[i] = int32(k) })
}

// placeLost returns the lowest top. It gives each row that has no finite score to its label,
// or else to the component of the highest Offset. The top of such a row is -Inf, unless it
// weighs nothing.
func (w *worker) placeLost(p *plan, weights []float64, give func(i, k int)) (worst float64) {
	if worst, _, sum := p.set.Extent(w.top); !math.IsInf(worst, -1) && !math.IsNaN(sum) {
		return worst
	}
	highest := 0
	for k, c := range p.Components {
		if c.Offset > p.Components[highest].Offset {
			highest = k
		}
	}
	for i, top := range w.top {
		if top > math.Inf(-1) {
			continue
		}
		k := highest
		if p.data.topLabel >= 0 && i < w.tile.rows && w.labels(p)[i] >= 0 {
			k = w.labels(p)[i]
		}
		give(i, k)
		w.top[i] = math.Inf(-1)
		if weights[i] == 0 {
			w.top[i] = 0
		}
	}
	return math.Inf(-1)
}
