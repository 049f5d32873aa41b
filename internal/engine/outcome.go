package engine

import (
	"context"
	"fmt"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/mixture"
)

// Outcome reports a solution whose parameters are the given mixture. It scores the mixture
// itself, so that the log-likelihood is that of the numbers which are saved, and also
// returns Σ log max r.
func (p Problem) Outcome(ctx context.Context, method string, s *Solution, m *mixture.Mixture) (_ fit.Outcome, logMax float64, _ error) {
	return p.OutcomeOf(ctx, method, s, m, ScorerOf(m))
}

// OutcomeOf is Outcome for components that are not Gaussian. The mixture has their moments, and
// the scorer their log density.
func (p Problem) OutcomeOf(ctx context.Context, method string, s *Solution, m *mixture.Mixture, scorer *pass.Scorer) (_ fit.Outcome, logMax float64, _ error) {
	final, err := p.Data.Summarize(ctx, scorer, pass.Request{Diagonal: true, LogMax: true, Threads: p.Threads})
	if err != nil {
		return fit.Outcome{}, 0, err
	}
	outcome := fit.Outcome{
		Method: method, Mixture: m, LogLikelihood: final.LogNormalizer, Weight: p.Data.Weight(),
		Trace: s.Trace, Moves: s.Moves, Status: s.Status, Warnings: MissingWarnings(p.Profile),
	}
	if scale := p.Data.Scale(); scale != 1 {
		outcome.WeightScale = scale
	}
	if p.Has(fit.Diagnostics) {
		outcome.Warnings = append(outcome.Warnings, p.columnWarnings()...)
		outcome.Warnings = append(outcome.Warnings, p.componentWarnings(m)...)
	}
	if s.HeaviestWeight > 0 {
		outcome.Warnings = append(outcome.Warnings, fit.Warning{Kind: fit.RepeatedRows, Text: fmt.Sprintf(
			"a few rows so outweigh their clusters that those would shrink on to them, so weights above %.4g were fitted as that", s.HeaviestWeight)})
	}
	if s.Status != fit.Converged && p.Tolerance != fit.NoTolerance {
		outcome.Warnings = append(outcome.Warnings, notConverged(s.Trace))
	}
	return outcome, final.LogMax, nil
}

// notConverged says how fast a long run was still gaining, which shows whether it matters.
func notConverged(trace []float64) fit.Warning {
	n, recently := len(trace), ""
	if n > 100 {
		recently = fmt.Sprintf(", of which the last 100 gained %.2g nats", trace[n-1]-trace[n-101])
	}
	return fit.Warning{Kind: fit.NotConverged, Text: fmt.Sprintf("the fit had not converged after %d iterations%s; allow more", n, recently)}
}

// MissingWarnings says how many values are missing, if any are.
func MissingWarnings(p *profile.Profile) []fit.Warning {
	missing := 0
	for _, c := range p.Columns {
		missing += c.Missing
	}
	text := fmt.Sprintf("missing values (%d in all) were integrated out; no row was dropped", missing)
	return warnOfColumns(p, fit.MissingValues, text, func(c profile.Column) bool { return c.Missing > 0 })
}

func (p Problem) columnWarnings() (warnings []fit.Warning) {
	for _, check := range []struct {
		kind    fit.WarningKind
		text    string
		applies func(profile.Column) bool
	}{
		{fit.ConstantColumn, "constant, so of no help in telling clusters apart; the variance there is nominal and only shifts the likelihood",
			profile.Column.Constant},
		{fit.CollinearColumn, "a linear function of earlier columns, so it adds nothing; the variance across that relation is nominal and only shifts the likelihood",
			func(c profile.Column) bool { return c.Collinear }},
		{fit.PointMass, "one exact value takes a tenth of the rows or more; no Gaussian describes such a point mass, so it may get a component of its own",
			func(c profile.Column) bool { return c.PointMass }},
	} {
		warnings = append(warnings, warnOfColumns(p.Profile, check.kind, check.text, check.applies)...)
	}
	return warnings
}

func warnOfColumns(p *profile.Profile, kind fit.WarningKind, text string, applies func(profile.Column) bool) []fit.Warning {
	columns := lists.Where(len(p.Columns), func(j int) bool { return applies(p.Columns[j]) })
	if columns == nil {
		return nil
	}
	return []fit.Warning{{Kind: kind, Columns: columns, Text: text}}
}

// componentWarnings names the components that hold a handful of the rows and no more.
func (p Problem) componentWarnings(m *mixture.Mixture) []fit.Warning {
	var small []int
	for k, weight := range m.Weights() {
		count := weight * p.Data.Weight() / p.Profile.RowWeight
		if weight < 0.02 && count > 0.5 && count < float64(2*m.Dim())+1.5 {
			small = append(small, k)
		}
	}
	if small == nil {
		return nil
	}
	return []fit.Warning{{
		Kind: fit.OutlierComponent, Components: small,
		Text: "too few rows to describe a cluster, so probably only outliers; check those rows",
	}}
}
