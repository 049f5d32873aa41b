package engine

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
)

// A stage is a problem on one set of rows: a sample, the whole data, or the rows that a
// move touches.
type stage struct {
	*Problem
	ctx     context.Context
	data    *pass.Data
	rows    *sample.Rows // the same rows, if they are few enough to hold
	whole   *pass.Data   // all of the problem's rows, if the stage began with them
	rule    Rule
	threads int
}

// firstSample returns the number of rows that starts are made from.
func (p *Problem) firstSample() int {
	_, d := p.Data.Dims()
	perComponent := sampledRows
	if !p.Diagonal {
		perComponent += rowsPerColumn * d
	}
	return max(firstSampleRows, perComponent*max(p.startComponents(), spareComponents/2))
}

// poolRows returns the most rows that are ever held apart from the data.
func (p *Problem) poolRows() int {
	_, d := p.Data.Dims()
	return max(min(poolValues/d, mostPoolRows), worthSampling*p.firstSample())
}

// climbStages does some work on ever larger samples, if the data are large, and last on all the rows.
func (p *Problem) climbStages(ctx context.Context, work func(s *stage, first bool) error) error {
	n, _ := p.Data.Dims()
	for size, first := p.firstSample(), true; ; size, first = size*sampleGrowth, false {
		if !p.Has(fit.Sampling) || worthSampling*size >= n || size > p.poolRows() {
			size = n
		}
		s, err := p.newStage(ctx, size)
		if err == nil {
			err = work(s, first)
		}
		if err != nil || size == n {
			return err
		}
	}
}

func (p *Problem) newStage(ctx context.Context, size int) (*stage, error) {
	s := p.wholeStage(ctx)
	n, _ := p.Data.Dims()
	if size == n && (n > p.poolRows() || !p.Has(fit.Moves) && n > p.firstSample()) {
		return s, nil
	}
	var err error
	if s.rows, err = sample.Draw(ctx, p.Data, size, p.Seed); err != nil {
		return nil, err
	}
	if size < n && p.Pooled { // a sample holds fewer of the copies
		floats.Scale(1/profile.TypicalWeight(s.rows), s.rows.Weights)
	}
	switch {
	case size == n && n > worthSampling*p.firstSample():
	case s.rows.Len() == n && p.Data.InMemory():
		s.data = p.Data.Labelled(s.rows.Labels) // the same rows, but private
	case s.rows.Len() == n && p.Copies > 1: // scale the sums, as in memory, for the same bits
		given, err := sample.Draw(ctx, p.given, n, p.Seed)
		if err != nil {
			return nil, err
		}
		s.data = given.Data().Scaled(1 / p.Copies)
	default:
		s.data = s.rows.Data()
	}
	if size == n {
		s.whole = s.data
	}
	return s, nil
}

// wholeStage returns the problem on its own data, of which it holds no rows.
func (p *Problem) wholeStage(ctx context.Context) *stage {
	return &stage{Problem: p, ctx: ctx, data: p.Data, rule: p.Rule, threads: p.Threads}
}

// private reports whether passes over the stage's data may run side by side. Those over
// the original data may be shared with other processes, which must all take them in step.
func (s *stage) private() bool { return s.data != s.Data }

// request asks for what the rule needs of a pass.
func (s *stage) request() pass.Request {
	return pass.Request{Diagonal: s.Diagonal, Threads: s.threads, Student: s.Student, Statistics: s.Statistics}
}

func (s *stage) summarize(scorer *pass.Scorer) (*pass.Summary, error) {
	return s.summarizeModel(scorer, nil)
}

// summarizeModel is summarize for a scorer that may have a family, and so needs a lineage.
func (s *stage) summarizeModel(scorer *pass.Scorer, lineage []byte) (*pass.Summary, error) {
	if s.data == s.whole || !s.private() {
		return summarizeOnce(s.ctx, s.data, scorer, lineage, s.request())
	}
	return s.data.Summarize(s.ctx, scorer, s.request())
}

// each calls f for 0 to n-1, with a stage for it to work on. The calls run side by side if
// they can.
func (s *stage) each(n int, f func(s *stage, i int) error) error {
	threads, inner := 1, *s
	if s.private() && n > 1 {
		threads = s.threads
	}
	if s.private() && n > 2 { // of two, one often ends early and leaves its core to the other
		inner.threads = 1
	}
	return parallel.For(s.ctx, threads, n, func(_, i int) error { return f(&inner, i) })
}

// passCost estimates the multiplications in a pass with k components. A factorisation costs
// as much as about 20 d rows would, and an exponential as much as 20 multiplications.
func (s *stage) passCost(k int) float64 {
	n, d := s.data.Dims()
	perRow := 3 * d
	if !s.Diagonal {
		perRow += d * d
	}
	return float64(n+20*d) * float64(k) * float64(perRow+20)
}

// affordable returns how many runs with k components the budget buys.
func (s *stage) affordable(b budget, k int) int {
	return int(max(float64(b.least), min(float64(b.most), b.multiplications/s.passCost(k))))
}

// margin is the least difference in merit that counts, in nats.
func (s *stage) margin() float64 {
	weight := s.data.Weight()
	if s.Exact {
		return max(exactMargin*s.Profile.RowWeight, rowMargin*weight)
	}
	return max(freeMargin*s.Profile.RowWeight, rowMargin*weight, freeRowMargin*min(weight, marginRows))
}
