package auto

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/transform"
)

const (
	// A log-normal gains about 3σ²/4 nats from its logarithm, so this is a spread of a quarter of the values' size.
	logGain = 0.05

	logColumns = 64 // show what a typical one gains
)

// takeLogarithms gives one to every column of a wide table of positive amounts, such as gene ratios, if
// the typical column is then clearly likelier under one Gaussian. A trial fit would double the cost.
// Counts are left, since without their cells they would gain nats that are not there.
func (v *survey) takeLogarithms() bool {
	if slices.ContainsFunc(v.ranges, func(c profile.Column) bool { return !(c.Min > 0) }) {
		return false
	}
	var gains []float64
	chosen := sample.Stratified(v.rows.Len(), scaleRows, 0)
	for _, j := range sample.Stratified(v.rows.D, logColumns, 0) {
		var values, logs []float64
		for _, i := range chosen {
			if x := v.rows.Row(i)[j]; !math.IsNaN(x) {
				values, logs = append(values, x), append(logs, math.Log(x))
			}
		}
		gain := math.Log(stat.StdDev(values, nil)/stat.StdDev(logs, nil)) - stat.Mean(logs, nil)
		if 2*len(lists.Distinct(values)) <= len(values) || math.IsNaN(gain) {
			gain = 0
		}
		gains = append(gains, gain)
	}
	if slices.Sort(gains); gains[len(gains)/2] < logGain {
		return false
	}
	for j, c := range v.ranges {
		if m, err := transform.Fit(transform.Log, []float64{c.Min, c.Max}, nil, nil); err == nil { // or else it is constant
			v.found[j].Transform = m
		}
	}
	return true
}
