package summary

import (
	"fmt"
	"slices"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
)

// Check gives each statistic of a predictive check, beside its interval over the drawn tables.
func Check(check *compare.PredictiveCheck, columns []string) Summary {
	s := Summary{Header: []string{"statistic", "column", "observed", "lower", "upper", "p_value"}}
	lines, outside := [][]string{{"statistic", "observed", "low", "high", "p", ""}}, 0
	for _, d := range check.Statistics {
		column, name, mark := "", d.Name, ""
		if d.Column >= 0 {
			column, name = columns[d.Column], d.Name+" "+shorten(columns[d.Column])
		}
		if d.P < 1-check.Level {
			mark, outside = "*", outside+1
		}
		s.add(d.Name, column, d.Estimate, d.Low, d.High, d.P)
		lines = append(lines, slices.Concat([]string{name}, slices.Delete(formatInterval(d.Interval), 1, 2), []string{fmt.Sprintf("%.3f", d.P), mark}))
	}
	s.printf("The rows beside %d tables drawn from the model, with %.4g%% intervals\n%s", check.Replicates, 100*check.Level, formatTable(lines))
	s.printf("* %d of %d lie outside; if the model is right, expect at most %.1f.\n", outside, len(check.Statistics), (1-check.Level)*float64(len(check.Statistics)))
	return s
}

// Evidence gives the estimate of the log evidence, and how far the ELBO lies below it.
func Evidence(e *gibbs.Estimate) Summary {
	s := Summary{Header: []string{"log_evidence", "std_err", "elbo", "labellings"}}
	s.add(e.LogEvidence, e.StdErr, e.ELBO, e.Labellings)
	gap := e.LogEvidence - e.ELBO
	s.printf("log evidence  %.3f ± %.3f\nELBO          %.3f\n", e.LogEvidence, e.StdErr, e.ELBO)
	s.printf("gap           %.3f: %.3f for the other numberings of the clusters, and %.3f for the approximation\n", gap, e.Labellings, gap-e.Labellings)
	return s
}

// Ball gives the centre of a credible ball over partitions, and its extent.
func Ball(b *gibbs.Ball) Summary {
	s := Summary{Header: []string{"clusters", "expected_vi", "level", "radius", "fewest_clusters", "most_clusters"}}
	count := func(labels []int) int {
		return len(slices.DeleteFunc(lists.Distinct(labels), func(label int) bool { return label < 0 }))
	}
	s.add(count(b.Centre), b.Expected, b.Level, b.Radius, count(b.Coarsest), count(b.Finest))
	s.printf("The partition of least expected variation of information (%.3f bits) has %s.\n", b.Expected, english.Count(count(b.Centre), "cluster"))
	s.printf("%.4g%% of the posterior lies within %.3f bits of it, with %d to %d clusters.\n", 100*b.Level, b.Radius, count(b.Coarsest), count(b.Finest))
	return s
}

// Partitions has each row's cluster at the centre of a credible ball, and at its edges. It has no text.
func Partitions(b *gibbs.Ball) Summary {
	s := Summary{Header: []string{"cluster", "coarsest", "finest", "farthest"}}
	for i, cluster := range b.Centre {
		s.add(cluster, b.Coarsest[i], b.Finest[i], b.Farthest[i])
	}
	return s
}

// Draws has a row for each chain and sweep after the burn-in, as ArviZ and coda take them. It has no text.
// A hyperparameter that was held has no column, since a constant one makes coda's gelman.diag fail.
func Draws(r *gibbs.Result) Summary {
	s := Summary{Header: []string{"chain", "draw", "clusters", "log_density"}}
	var sampled []func(gibbs.Chain) []float64
	include := func(name string, of func(gibbs.Chain) []float64) {
		if slices.ContainsFunc(r.Chains, func(c gibbs.Chain) bool { return slices.Min(of(c)) < slices.Max(of(c)) }) {
			s.Header, sampled = append(s.Header, name), append(sampled, of)
		}
	}
	include("concentration", func(c gibbs.Chain) []float64 { return c.Concentrations })
	include("mean_precision", func(c gibbs.Chain) []float64 { return c.MeanPrecisions })
	include("dof", func(c gibbs.Chain) []float64 { return c.Dofs })
	for number, c := range r.Chains {
		for sweep := r.BurnIn; sweep < len(c.Clusters); sweep++ {
			cells := []any{number, sweep - r.BurnIn, c.Clusters[sweep], c.LogDensities[sweep]}
			for _, of := range sampled {
				cells = append(cells, of(c)[sweep])
			}
			s.add(cells...)
		}
	}
	return s
}
