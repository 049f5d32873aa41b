package gibbs

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/mcmc"
)

// What a run must reach to count as converged.
const (
	// MaxRHat and MinEffective are for both K and the log density. With that many effective
	// draws, two runs differ in P(K) by a total variation of about 0.03. With half as many, chains
	// often agree before they have met a rare mode.
	MaxRHat      = 1.05
	MinEffective = 400

	// MaxDisagreement is the total variation allowed between a chain's P(K) and the pooled one.
	MaxDisagreement = 0.1
)

// A Diagnostic says how well the chains have explored one quantity (Vehtari et al. 2021).
type Diagnostic struct {
	Mean, StdErr float64 // the posterior mean, and its Monte Carlo error
	RHat         float64 // rank-normalised and split; 1 if the chains agree
	Effective    float64 // the effective sample size of the bulk, over all chains
}

// String returns the figures in a line.
func (d Diagnostic) String() string {
	return fmt.Sprintf("%.2f ± %.2f, R-hat %.3f, %.0f effective draws", d.Mean, d.StdErr, d.RHat, math.Floor(d.Effective))
}

// Diagnostics say how far a run can be trusted.
type Diagnostics struct {
	Chains               int
	Clusters, LogDensity Diagnostic

	// Disagreement is the largest total variation between the P(K) of a chain and that of all
	// together. A lone chain is compared by its halves.
	Disagreement float64
}

// diagnose returns nil if the chains are too short to judge.
func diagnose(chains []Chain, burnIn int) *Diagnostics {
	if len(chains[0].Clusters)-burnIn < mcmc.MinDraws {
		return nil
	}
	var counts, densities [][]float64
	var parts [][]int
	for _, c := range chains {
		kept := c.Clusters[burnIn:]
		counts, densities, parts = append(counts, convert[float64](kept)), append(densities, steadied(c.LogDensities[burnIn:])), append(parts, kept)
	}
	if only := parts[0]; len(parts) == 1 {
		parts = [][]int{only[:len(only)/2], only[len(only)/2:]}
	}
	d := &Diagnostics{Chains: len(chains), Clusters: diagnosticOf(counts), LogDensity: diagnosticOf(densities)}
	pooled := shares(slices.Concat(parts...))
	for _, part := range parts {
		own := make([]float64, len(pooled))
		copy(own, shares(part))
		d.Disagreement = max(d.Disagreement, floats.Distance(own, pooled, 1)/2)
	}
	return d
}

// convert returns whole numbers in another type.
func convert[To int | float64, From int | int32](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}

// steadied rounds log densities, so that ranks do not tell apart the rounding errors of
// chains that rest in the same state.
func steadied(values []float64) []float64 {
	const step = 1.0 / (1 << 10)
	rounded := make([]float64, len(values))
	for s, value := range values {
		rounded[s] = math.Round(value/step) * step
	}
	return rounded
}

func diagnosticOf(chains [][]float64) (d Diagnostic) {
	d.Mean, d.StdErr = mcmc.Mean(chains)
	d.RHat, d.Effective = mcmc.Rank(chains)
	return d
}

// shares returns the share of the counts that has each value.
func shares(counts []int) []float64 {
	shares := sizes(counts)
	for k := range shares {
		shares[k] /= float64(len(counts))
	}
	return shares
}

// shortfall says why the run has not converged, and is empty if it has.
func (d *Diagnostics) shortfall() string {
	if d == nil {
		return "the chains are too short to judge"
	}
	switch rHat, effective := max(d.Clusters.RHat, d.LogDensity.RHat), min(d.Clusters.Effective, d.LogDensity.Effective); {
	case d.Disagreement > MaxDisagreement:
		return fmt.Sprintf("the chains disagree on the number of clusters (a total variation of %.2f, above %g)", d.Disagreement, MaxDisagreement)
	case rHat > MaxRHat:
		return fmt.Sprintf("the chains disagree (R-hat is %.2f, above %g)", rHat, MaxRHat)
	case effective < MinEffective:
		return fmt.Sprintf("the draws are worth only %.0f independent ones, of the %d needed", math.Floor(effective), MinEffective)
	}
	return ""
}
