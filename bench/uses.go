package main

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/classify"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
)

func (b *bench) digits() {
	b.say("The default classifier on the optical digits of Alpaydin and Kaynak, in cross-validation.")
	t := newTable("Seed", "Folds", "Accuracy", "Standard error", "Brier score")
	for _, set := range b.publicSets("digits") {
		for draw := range b.size(3, 1) {
			v, err := classify.CrossValidate(b.ctx, set.X, set.Labels, nil, b.size(10, 2), &classify.Settings{Seed: b.seedOf(draw)})
			if b.ok(err) {
				t.add(fmt.Sprint(b.seedOf(draw)), fmt.Sprint(v.Folds), percent(v.Accuracy), percent(v.StandardError), number("%.4f", v.Brier))
			}
		}
	}
	b.print(t)
}

func (b *bench) falseAlarms() {
	const calibrating = 2000
	draws, fresh := b.size(20, 2), b.size(50_000, 1000)
	b.say("Each of %d mixtures is fitted, calibrated on %s other rows, and tried on %s fresh ones. Chance alone gives one "+
		"calibration a standard error of 0.49 points, so about 4%% of them fall outside 4%% to 6%%.", draws, english.Thousands(calibrating), english.Thousands(fresh))
	t := newTable("Fitted to", "Method", "Mean rate", "Least", "Most", "From 4% to 6%")
	for _, s := range []shape{{500, 2, 3, mixture.Full, touching}, {400, 10, 4, mixture.Full, distinct}} {
		for _, spec := range []method.Spec{{Method: method.VB}, {Method: method.MLE, Components: s.k}} {
			var rates []float64
			for draw := range draws {
				rate, err := b.falseAlarmRate(spec, s, calibrating, fresh, b.seedOf(draw))
				if !b.ok(err) {
					return
				}
				rates = append(rates, rate)
			}
			within := floats.Count(func(rate float64) bool { return 0.04 <= rate && rate <= 0.06 }, rates)
			t.add(s.String(), "`"+spec.Method+"`", percent(stat.Mean(rates, nil)), percent(slices.Min(rates)), percent(slices.Max(rates)), outOf(within, draws))
		}
	}
	b.print(t)
}

func (b *bench) falseAlarmRate(spec method.Spec, s shape, calibrating, fresh int, seed uint64) (float64, error) {
	training := s.n
	s.n += calibrating + fresh
	p, err := newProblem(s, seed)
	if err != nil {
		return 0, err
	}
	result, err := spec.Fit(b.ctx, p.x.Slice(0, training, 0, s.d), nil)
	if err != nil {
		return 0, err
	}
	detector, err := mixture.Calibrate(b.ctx, result.Density(), p.x.Slice(training, training+calibrating, 0, s.d), 0.05)
	if err != nil {
		return 0, err
	}
	detection, err := detector.Detect(b.ctx, p.x.Slice(s.n-fresh, s.n, 0, s.d))
	if err != nil {
		return 0, err
	}
	alarms := slices.DeleteFunc(detection.Anomalous, func(anomalous bool) bool { return !anomalous })
	return float64(len(alarms)) / float64(fresh), nil
}
