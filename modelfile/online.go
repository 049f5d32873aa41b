package modelfile

import (
	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/rows"
)

// encodeOnline lays out the state of online updates, if the outcome has had any.
func encodeOnline(outcome *fit.Outcome) fields {
	state := outcome.Online
	if state == nil {
		return nil
	}
	var counts []float64
	var means, scatters [][]float64
	for _, m := range state.Moments {
		counts, means, scatters = append(counts, m.Count), append(means, m.Mean), append(scatters, m.Scatter)
	}
	d := outcome.Mixture.Dim()
	encoded := fields{
		{"batches", state.Batches}, {"rows", state.Rows},
		{"decay", state.Schedule.Decay}, {"step", state.Schedule.Step}, {"population", state.Schedule.Population},
		{"counts", counts}, {"means", stack(means, d)},
		{"scatters", stack(scatters, matrixShape(d, outcome.Mixture.Structure().AxisAligned())...)},
		{"noise", state.Noise}, {"entropy", state.Entropy}, {"log_max", state.LogMax},
	}
	if state.Floor != nil {
		encoded = append(encoded, field{"floor", state.Floor})
	}
	return fields{{"online", encoded}}
}

func decodeOnline(document object, outcome *fit.Outcome) {
	if !document.has("online") {
		return
	}
	o, k, d := document.object("online"), outcome.Mixture.Len(), outcome.Mixture.Dim()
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
	scatters := o.items("scatters", k, matrixShape(d, outcome.Mixture.Structure().AxisAligned())...)
	if state.Noise < 0 || floats.Sum(counts) <= 0 {
		o.failf("counts", "must have a positive sum, and the noise must not be negative")
	}
	for c := 0; c < k && o.ok(); c++ {
		state.Moments = append(state.Moments, rows.Moments{Count: counts[c], Mean: means[c], Scatter: scatters[c]})
	}
	outcome.Online = state
}
