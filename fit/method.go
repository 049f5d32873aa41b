package fit

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/rows"
)

// A Method is all that the command, the experiments and the model file know of an estimator.
// Each estimator's package declares its own, in method.go.
type Method struct {
	Name      string // as --method takes it, and as Outcome.Method has it
	Title     string // heads a summary
	Help      string // its line in the command's help
	Objective string // what its trace follows

	Features        Feature // those that it has, and so can do without
	NeedsComponents bool    // it cannot find their number

	// New returns the estimator at its default settings.
	New func() Estimator

	// Update takes one more batch of rows into a result. It is nil if the method cannot.
	Update UpdateFunc
}

// An Estimator is a method's Settings with the functions that fit them. Make one with [Bind].
type Estimator struct {
	Settings any             // a pointer
	Options  []option.Option // bound to Settings
	Result   Result          // a nil pointer of the result's type, which decides how it is saved

	Fit       func(ctx context.Context, x mat.Matrix, weights []float64) (Result, error)
	FitSource func(ctx context.Context, src rows.Source) (Result, error) // nil if it must hold the rows
}

// Bind returns the estimator of a package's Settings, Fit and FitSource, which may be nil.
// A result that has not recorded its settings gets them here.
func Bind[S interface{ Options() []option.Option }, R Result](
	settings S,
	fit func(context.Context, mat.Matrix, []float64, S) (R, error),
	fitSource func(context.Context, rows.Source, S) (R, error),
) Estimator {
	e := Estimator{Settings: settings, Options: settings.Options(), Result: *new(R)}
	finish := func(result R, err error) (Result, error) {
		if err != nil {
			return nil, err // and not an interface that holds a nil pointer
		}
		if outcome := result.Common(); outcome.Settings == nil {
			outcome.Settings = option.Record(e.Options)
		}
		return result, nil
	}
	e.Fit = func(ctx context.Context, x mat.Matrix, weights []float64) (Result, error) {
		return finish(fit(ctx, x, weights, settings))
	}
	if fitSource != nil {
		e.FitSource = func(ctx context.Context, src rows.Source) (Result, error) {
			return finish(fitSource(ctx, src, settings))
		}
	}
	return e
}

// An UpdateFunc returns a result after one more batch of rows.
type UpdateFunc func(ctx context.Context, r Result, x mat.Matrix, weights []float64, schedule Schedule, threads int) (Result, error)

// Updater returns the UpdateFunc of a result's Update method, such as (*mle.Result).Update.
func Updater[R Result](update func(R, context.Context, mat.Matrix, []float64, Schedule, int) (R, error)) UpdateFunc {
	return func(ctx context.Context, r Result, x mat.Matrix, weights []float64, schedule Schedule, threads int) (Result, error) {
		own, ok := r.(R)
		if !ok {
			return nil, errors.New("online updates are not supported for this kind of model")
		}
		next, err := update(own, ctx, x, weights, schedule, threads)
		if err != nil {
			return nil, err
		}
		return next, nil
	}
}
