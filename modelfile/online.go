package modelfile

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/rows"
)

// encodeOnline lays out the state of online updates, if the outcome has had any.
func encodeOnline(result fit.Result) fields {
	state := result.Common().Online
	if state == nil {
		return nil
	}
	var counts []float64
	var means, scatters, sums [][]float64
	for _, m := range state.Moments {
		counts, means, scatters = append(counts, m.Count), append(means, m.Mean), append(scatters, m.Scatter)
		sums = append(sums, m.Sums)
	}
	point := fittedPoint(result)
	return fields{{"online", fields{
		{"batches", state.Batches}, {"rows", state.Rows},
		{"decay", state.Schedule.Decay}, {"step", state.Schedule.Step}, {"population", state.Schedule.Population},
		{"counts", counts}, {"means", stack(means, point.Dim())},
		{"scatters", stack(scatters, covarianceShape(point)...)},
		{"noise", state.Noise}, {"entropy", state.Entropy}, {"log_max", state.LogMax},
		when(len(sums[0]) > 0, "sums", stack(sums, len(sums[0]))), when(len(sums[0]) > 0, "log_normalizer", state.LogNormalizer),
		when(state.Floor != nil, "floor", state.Floor),
	}}}
}

func decodeOnline(document object, outcome *fit.Outcome) {
	if !document.has("online") {
		return
	}
	point := pointOf(document, outcome.Mixture)
	o, k, d := document.object("online"), point.Len(), point.Dim()
	state := &fit.Online{
		Batches: o.count("batches"), Rows: o.positive("rows"),
		Schedule: fit.Schedule{Decay: o.number("decay"), Step: o.number("step"), Population: o.number("population")},
		Noise:    o.number("noise"), Entropy: o.number("entropy"), LogMax: o.number("log_max"),
	}
	document.check("online", state.Schedule.Check())
	if outcome.Method == method.MLE {
		state.Floor = o.amounts("floor", d)
	}
	counts, means := o.amounts("counts", k), o.items("means", k, d)
	scatters := o.items("scatters", k, covarianceShape(point)...)
	if state.Noise < 0 || floats.Sum(counts) <= 0 {
		o.failf("counts", "must have a positive sum, and the noise must not be negative")
	}
	sums := make([][]float64, k)
	if document.has("point") || o.has("sums") {
		sums, state.LogNormalizer = o.lists("sums", k), o.number("log_normalizer")
	}
	for c := range k {
		state.Moments = append(state.Moments, rows.Moments{Count: counts[c], Mean: means[c], Scatter: scatters[c], Sums: sums[c]})
	}
	outcome.Online = state
}
