package experiments

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gmm/gmm/fit"
)

// A cell is one method on one draw.
type cell struct {
	design                  *design
	data, replicate, method int
}

func (c cell) draw() *draw     { return c.design.drawAt(c.data, c.replicate) }
func (c cell) record() *record { return c.design.cellAt(c.data, c.replicate, c.method) }

// cells returns all the cells, those of one draw together.
func (p *plan) cells() (cells []cell) {
	for _, d := range p.designs {
		for data := range d.data {
			for replicate := range d.Seeds {
				for method := range d.methods {
					cells = append(cells, cell{d, data, replicate, method})
				}
			}
		}
	}
	return cells
}

// guard turns a panic into an error.
func guard(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return f()
}

// details says what the views need of a cell, beyond its metrics.
type details struct {
	Kinds  []Kind
	Traced []string // metrics
}

func (c cell) details() (wanted details) {
	for _, v := range c.design.Views {
		if v.Kind.overSeeds() || c.replicate >= max(1, v.Seeds) {
			continue
		}
		if slices.Contains(v.Data, c.design.data[c.data].name) && slices.Contains(v.Methods, c.design.methods[c.method].name) {
			wanted.Kinds, wanted.Traced = append(wanted.Kinds, v.Kind), append(wanted.Traced, v.Metrics...)
		}
	}
	return wanted
}

func (d details) has(kinds ...Kind) bool {
	return slices.ContainsFunc(kinds, func(k Kind) bool { return slices.Contains(d.Kinds, k) })
}

// An attempt is a fit, which may have failed.
type attempt struct {
	trial *Trial
	err   error
	steps []step
	remarks
}

func (c cell) attempt(ctx context.Context, w *workbench, threads int) (a attempt) {
	sample, err := w.sample()
	if err != nil {
		return attempt{err: err}
	}
	method := &c.design.methods[c.method]
	task := &Task{Sample: sample, Params: method.params(), Control: fit.Control{Seed: c.draw().Seed, Threads: threads}}
	o, fitTask := new(options), method.Fit
	switch {
	case method.builtIn():
		if o, err = method.options(); err != nil {
			return attempt{err: err}
		}
		fitTask = o.fit
	case method.command != nil:
		fitTask = func(ctx context.Context, task *Task) (result fit.Result, err error) {
			result, a.remarks, err = method.command.fit(ctx, task, w.scratch)
			return result, err
		}
	default:
		task.Sample = sample.clone()
	}
	traced := c.design.metricsOf(View{Metrics: c.details().Traced})
	watched := history{}
	if c.details().has(Trace, Weights) {
		task.Control.Hook = func(p fit.Progress) error { return watched.add(ctx, p, sample, traced) }
	}
	var result fit.Result
	began := time.Now()
	a.err = guard(func() (err error) {
		result, err = fitTask(ctx, task)
		a.seconds = cmp.Or(a.seconds, time.Since(began).Seconds())
		if err == nil {
			a.trial, err = newTrial(ctx, sample, result)
		}
		return err
	})
	if a.err == nil {
		a.trial.chosen, a.trial.ridge = o.Select != "", o.spec.Ridge
	}
	a.steps = watched.winner(a.trial)
	followObjective(ctx, a.steps, a.trial, traced)
	return a
}

// run fits and measures the cell.
func (c cell) run(ctx context.Context, w *workbench, threads int) record {
	var a attempt
	if c.method == c.design.baseline {
		a = w.baseline()
	} else if a = c.attempt(ctx, w, threads); a.err == nil && c.design.baseline >= 0 {
		a.trial.Baseline = w.baseline().trial
	}
	r := record{Seconds: a.seconds, Versions: a.versions, Values: make(numbers, len(c.design.Metrics))}
	for i := 0; i < len(r.Values) && a.err == nil; i++ {
		r.Values[i], a.err = c.design.Metrics[i].measure(ctx, a.trial)
	}
	wanted := c.details()
	r.keepSteps(a.steps, wanted)
	if a.err == nil {
		a.err = guard(func() error { return r.keepFit(ctx, a.trial, wanted) })
	}
	if a.err != nil {
		r.Error = strings.ToValidUTF8(fmt.Sprintf("%.1000s", a.err), "\uFFFD")
		if r.Error == "" {
			r.Error = "failed without a reason"
		}
		r.Values = collect(c.design.Metrics, func(m Metric) float64 { return m.ofFailure(c.draw()) })
	}
	return r
}
