package pass

import (
	"context"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/parallel"
)

// Scan scores this process's rows, and calls visit for each tile of them, from several
// goroutines at once and in no fixed order.
func (t *Data) Scan(ctx context.Context, s *Scorer, threads int, visit func(*Tile)) error {
	err := s.checkFor(t)
	if err == nil {
		err = t.scan(ctx, s, threads, visit)
	}
	return t.sumOverGroup(nil, err)
}

// Score is Scan for new rows, which it checks but does not copy. There may be none.
func Score(ctx context.Context, x mat.Matrix, s *Scorer, threads int, visit func(*Tile)) error {
	from, n, d := matrixOrigin(x)
	if n == 0 {
		return ctx.Err()
	}
	if err := checkShape(n, d); err != nil {
		return err
	}
	return newData(from, n, d).Scan(ctx, s, threads, visit)
}

func (t *Data) scan(ctx context.Context, s *Scorer, threads int, visit func(*Tile)) error {
	p := newPlan(ctx, t, s, threads)
	defer p.release()
	cut := t.partition(p.scoringCycles())
	crew := borrowCrew(threads, cut.blocks)
	defer crew.release()
	return parallel.For(ctx, len(crew), cut.blocks, func(worker, block int) error {
		w := crew[worker]
		from, to := cut.tilesOf(block)
		for i := from; i < to; i++ {
			if err := w.scoreTile(p, i, to); err != nil {
				return err
			}
			visit(w.present(p))
		}
		return nil
	})
}

// Likeliest returns, for each row, which of the first count lines of Resp is highest, the
// first among equals, and its value.
func (t *Tile) Likeliest(count int) (best []int32, responsibility []float64) {
	lines := t.worker.scores
	lines.Count = count
	best, responsibility = t.worker.best[:lines.Len], t.worker.likeliestSpace.take(lines.Len)
	t.plan.set.PickBest(lines, responsibility, best)
	return best[:t.Rows], responsibility[:t.Rows]
}

// present normalises the scores for a visitor.
func (w *worker) present(p *plan) *Tile {
	n := w.tile.rows
	w.normalize(p, unitWeights(n))
	if p.soft() {
		p.set.Log1p(w.rest, 1, 1, 0)
		floats.Add(w.top, w.rest)
	}
	w.visited = Tile{
		First: p.data.first + w.tile.first, Rows: n,
		Stride: w.scores.Stride, Resp: w.scores.Data[:w.scores.Count*w.scores.Stride],
		LogNormalizer: w.top[:n],
		plan:          p, worker: w,
	}
	if w.tile.weighted {
		w.visited.Weight = w.tile.weights[:n]
	}
	return &w.visited
}
