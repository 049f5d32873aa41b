package experiments

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"gonum.org/v1/gonum/mat"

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

// seedOf returns the seed of a replicate. With 48 bits it survives a spreadsheet.
func (d *design) seedOf(data, replicate int) uint64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q %d", d.Seed, d.data[data].name, replicate))
	return binary.BigEndian.Uint64(sum[:]) >> 16
}

// A draw describes the sample of one replicate of one data set.
type draw struct {
	Seed          uint64
	Hash          string // of the sample, or the error that came in its place
	Rows, Columns int
	Components    int
}

// A workbench holds what the cells of a draw share while they run.
type workbench struct {
	sample   func() (*Sample, error)
	baseline func() attempt
}

// newWorkbench prepares the draw of a cell. Nothing is computed until it is asked for.
func newWorkbench(ctx context.Context, c cell, threads int) *workbench {
	w := &workbench{}
	w.sample = sync.OnceValues(func() (*Sample, error) {
		sample, err := c.sample(ctx)
		described := draw{Seed: c.design.seedOf(c.data, c.replicate)}
		if err != nil {
			described.Hash = err.Error()
		} else {
			described.Hash, described.Components = sample.hash(), sample.Components
			described.Rows, described.Columns = sample.X.Dims()
		}
		*c.draw() = described
		return sample, err
	})
	w.baseline = sync.OnceValue(func() attempt {
		return cell{c.design, c.data, c.replicate, c.design.baseline}.attempt(ctx, w, threads)
	})
	return w
}

// sample draws the cell's rows, which are the same every time.
func (c cell) sample(ctx context.Context) (sample *Sample, err error) {
	err = guard(func() (err error) {
		sample, err = c.design.data[c.data].draw(ctx, c.design.seedOf(c.data, c.replicate))
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("data: %w", err)
	}
	return sample, nil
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
		shown := slices.Contains(v.Data, c.design.data[c.data].name) && slices.Contains(v.Methods, c.design.methods[c.method].name)
		if shown && !v.Kind.overSeeds() && c.replicate < max(1, v.Seeds) {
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
	trial   *Trial
	err     error
	steps   []step
	seconds float64
}

func (c cell) attempt(ctx context.Context, w *workbench, threads int) (a attempt) {
	sample, err := w.sample()
	if err != nil {
		return attempt{err: err}
	}
	method := &c.design.methods[c.method]
	task := &Task{Sample: sample, Params: method.params.clone(), Control: fit.Control{Seed: c.draw().Seed, Threads: threads}}
	if method.options == nil {
		task.Sample = sample.clone()
	}
	var watched history
	if wanted := c.details(); wanted.has(Trace, Weights) {
		traced := c.design.metricsOf(View{Metrics: wanted.Traced})
		task.Control.Hook = func(p fit.Progress) error { return watched.add(ctx, p, sample, traced) }
	}
	var result fit.Result
	began := time.Now()
	a.err = guard(func() (err error) {
		result, err = method.fit(ctx, task)
		a.seconds = time.Since(began).Seconds()
		if err == nil {
			a.trial, err = newTrial(ctx, sample, result)
		}
		return err
	})
	if o := method.options; a.err == nil && o != nil {
		a.trial.chosen, a.trial.ridge = o.Select != "", o.Ridge
	}
	a.steps = watched.winner(a.trial)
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
	r := record{Seconds: a.seconds, Values: make(numbers, len(c.design.Metrics))}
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

// ofFailure returns the value of a metric in a failed cell.
func (m Metric) ofFailure(d *draw) float64 {
	if m.onFailure == nil || m.Name == "true_k" && d.Components == 0 {
		return math.NaN()
	}
	return *m.onFailure
}

func (r *record) keepSteps(steps []step, wanted details) {
	if wanted.has(Weights) {
		r.Counts = collect(steps, func(s step) numbers { return s.counts })
	}
	if wanted.has(Trace) {
		r.Traces = map[string]numbers{}
		for i, name := range wanted.Traced {
			r.Traces[name] = collect(steps, func(s step) float64 { return s.values[i] })
		}
	}
}

func (r *record) keepFit(ctx context.Context, t *Trial, wanted details) error {
	if wanted.has(Clusters, Boundaries) && t.mixture() != nil {
		r.Model = modelOf(t.mixture(), t.Clusters)
	}
	if wanted.has(Posterior) {
		r.Posterior = t.posterior()
	}
	if wanted.has(CoClustering) {
		together, err := t.coClustering(ctx)
		if err != nil {
			return err
		}
		r.CoClustering = mat.DenseCopyOf(together).RawMatrix().Data
	}
	return nil
}
