package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// A Stepped is a model after an online update, with its running statistics in place of a pass.
type Stepped struct {
	State
	Online *fit.Online
}

// A Needy rule needs more of a batch than its moments: some sums, and perhaps side columns.
type Needy interface {
	Needs() (statistics family.Statistics, side int)
}

// Step makes one online update: an E-step on the batch, a blend of its summary into the
// running one, and the rule's M-step. With a maximum-likelihood rule that is stepwise EM
// (Cappé and Moulines 2009). With a variational one it is stochastic variational inference
// (Hoffman et al. 2013), since the natural parameters are the prior's plus the summary.
//
// The model is a function of the running statistics alone, so they are all the state there is.
func Step(ctx context.Context, rule Rule, from fit.Online, x mat.Matrix, weights []float64, schedule fit.Schedule, threads int) (*Stepped, error) {
	if err := schedule.Check(); err != nil {
		return nil, err
	}
	d, side := len(from.Moments[0].Mean), 0
	request := pass.Request{Diagonal: len(from.Moments[0].Scatter) == d, LogMax: true, Threads: threads}
	if needy, ok := rule.(Needy); ok {
		request.Statistics, side = needy.Needs()
	}
	data, err := pass.LoadBeside(x, weights, side)
	if err != nil {
		return nil, err
	}
	if _, columns := data.Dims(); columns != d {
		return nil, fmt.Errorf("the batch has %d columns, but the model has %d", columns+side, d+side)
	}
	model, err := update(rule, &pass.Summary{Moments: from.Moments, Noise: from.Noise}, nil)
	if err != nil {
		return nil, err
	}
	request.Entropy = !model.gaussian()
	batch, err := data.Summarize(ctx, &model.Scorer, request)
	if err != nil {
		return nil, err
	}

	held := totalCount(from.Moments) + from.Noise
	if model.gaussian() {
		batch.Entropy, batch.LogNormalizer = batch.LogNormalizer-TotalScore(&model.Scorer, batch), 0
	} else {
		held = cmp.Or(from.Schedule.Population, from.Rows) // a Student's Count is not quite its rows
	}
	next := blend(from, batch, held, data.Weight(), schedule)
	summary := &pass.Summary{Moments: next.Moments, Noise: next.Noise, LogMax: next.LogMax, Entropy: next.Entropy, LogNormalizer: next.LogNormalizer}
	if model, err = update(rule, summary, nil); err != nil {
		return nil, err
	}
	if model.gaussian() {
		summary.LogNormalizer = TotalScore(&model.Scorer, summary) + next.Entropy
	}
	if math.IsNaN(summary.LogNormalizer) || math.IsInf(summary.LogNormalizer, 0) {
		return nil, errors.New("the objective is not finite: some row of the batch is too far from every component")
	}
	return &Stepped{State{model, summary}, &next}, nil
}

// blend returns (1 - ρ) from + ρ batch, with both scaled to the same number of rows. They
// stand for held and weight rows.
func blend(from fit.Online, batch *pass.Summary, held, weight float64, schedule fit.Schedule) fit.Online {
	next := from
	next.Schedule = schedule.Or(from.Schedule).Or(fit.Schedule{Decay: fit.DefaultDecay})
	next.Batches, next.Rows = from.Batches+1, from.Rows+weight
	step := cmp.Or(next.Schedule.Step, math.Pow(weight/next.Rows, next.Schedule.Decay))
	total := cmp.Or(next.Schedule.Population, next.Rows)
	keep, take := (1-step)*total/held, step*total/weight

	next.Moments = make([]rows.Moments, len(from.Moments))
	for k, m := range from.Moments {
		next.Moments[k] = m.Scale(keep)
		next.Moments[k].Add(batch.Moments[k], take)
	}
	next.Noise = keep*from.Noise + take*batch.Noise
	next.Entropy = keep*from.Entropy + take*batch.Entropy
	next.LogNormalizer = keep*from.LogNormalizer + take*batch.LogNormalizer
	next.LogMax = keep*from.LogMax + take*batch.LogMax
	return next
}

// Outcome reports the update of an earlier outcome to the mixture m, whose component i is
// the model's order[i]. Nil keeps the model's order.
func (s *Stepped) Outcome(earlier *fit.Outcome, m *mixture.Mixture, order []int) fit.Outcome {
	listed := *s.Summary
	if order != nil {
		listed.Moments = lists.Pick(listed.Moments, order)
	}
	logLikelihood := listed.LogNormalizer
	if s.Model.gaussian() {
		logLikelihood = TotalScore(ScorerOf(m), &listed) + s.Online.Entropy
	}
	var trace []float64
	if earlier.Online != nil {
		trace = earlier.Trace[max(0, len(earlier.Trace)+1-fit.OnlineTrace):]
	}
	return fit.Outcome{
		Method: earlier.Method, Settings: earlier.Settings, WeightScale: earlier.WeightScale, Mixture: m, Online: s.Online, Status: fit.IterationLimit,
		LogLikelihood: logLikelihood,
		Weight:        cmp.Or(s.Online.Schedule.Population, s.Online.Rows),
		Trace:         append(slices.Clip(trace), s.Objective()),
	}
}
