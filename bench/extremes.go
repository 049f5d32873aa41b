package main

import (
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

func (b *bench) extremes() {
	b.manyComponents()
	b.studentIterations()
}

func (b *bench) manyComponents() {
	b.say("A textbook iteration of `mle` on the same number of rows, with ten times the components.")
	t := newTable("Rows × columns", "An iteration", "Times the first")
	first := nothing
	for p := range b.problemsOf(shape{200_000, 16, 100, mixture.Full, separated}, shape{200_000, 16, 1000, mixture.Full, separated}) {
		r := b.ourIteration(p, method.Spec{Method: method.MLE})
		if !first.taken() {
			first = r
		}
		t.add(p.String(), r.String(), times(r.seconds/first.seconds))
	}
	b.print(t)
}

func (b *bench) studentIterations() {
	b.say("A textbook iteration of `vb` with Student-t components, beside one with Gaussians.")
	t := newTable("Rows × columns", "Gaussian", "Student-t", "Times as long")
	for p := range b.problemsOf(
		shape{5000, 5, 5, mixture.Full, overlapping},
		shape{200_000, 8, 16, mixture.Full, overlapping},
		shape{50_000, 64, 16, mixture.Full, overlapping},
	) {
		clock := func(family fit.Family) reading {
			return b.clockIterations(func(watch *stopwatch) ([]float64, error) {
				_, err := vb.Fit(b.ctx, p.x, nil, &vb.Settings{Family: family, Control: p.textbook(emIterations, watch)})
				return nil, err
			})
		}
		gaussian, student := clock(fit.Gaussian), clock(fit.StudentT)
		t.add(p.String(), gaussian.String(), student.String(), times(student.seconds/gaussian.seconds))
	}
	b.print(t)
}
