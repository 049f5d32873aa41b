package kmeans

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// rule is Lloyd's update. A row scores minus its squared distance, in a unit that makes the
// objective -1 per row for a single centre.
type rule struct {
	whiten []float64
	least  float64 // the smallest variance that a mixture may be given
}

func newRule(data *profile.Profile) rule {
	r := rule{least: floats.Max(data.LeastVariances())}
	variance := max(floats.Sum(data.Total.Scatter)/data.Total.Count, r.least)
	r.whiten = slices.Repeat([]float64{math.Sqrt(2 / variance)}, len(data.Columns))
	return r
}

// unit returns the squared distance that lowers a score by 1.
func (r rule) unit() float64 { return 2 / (r.whiten[0] * r.whiten[0]) }

// centres are the parameters of k-means.
type centres struct {
	means    [][]float64
	variance float64
}

// Update implements [engine.Rule]: each centre moves to the mean of its rows.
func (r rule) Update(dst *engine.Model, summary *pass.Summary, _ *engine.Model) error {
	c := engine.Reuse[centres](dst)
	c.means = engine.CopyMeans(c.means, summary.Moments)
	var count, scatter float64
	for k, m := range summary.Moments {
		count += m.Count
		for _, s := range m.Scatter { // floats.Sum rounds by address, and a checkpoint's summaries lie elsewhere
			scatter += s
		}
		dst.Scorer.Components[k] = pass.Component{Mean: c.means[k], Whiten: r.whiten}
	}
	c.variance = max(scatter/count/float64(len(r.whiten)), r.least)
	dst.Scorer.Hard = true
	return nil
}

// Local implements [engine.Rule].
func (r rule) Local(*engine.Model, []rows.Moments) engine.Rule { return r }

// Mixture returns the mixture that gives each row to its nearest centre.
func (c centres) Mixture() (*mixture.Mixture, error) {
	k := len(c.means)
	variances := slices.Repeat([]float64{c.variance}, len(c.means[0]))
	return mixture.New(mixture.EII, slices.Repeat([]float64{1 / float64(k)}, k), c.means, slices.Repeat([][]float64{variances}, k))
}
