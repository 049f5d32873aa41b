package main

import (
	_ "embed" // for the peer's model
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/mcmc"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/priors"
)

//go:embed peers/mixture.bug
var jagsModel string

func (b *bench) effective() {
	b.say("Effective draws of K a second, on one core, from four chains under one fixed prior. JAGS has 12 sticks. " +
		"The covariances are diagonal, since it cannot sample the full conjugate prior. " +
		"The two means of K should agree within their Monte Carlo errors.")
	t := newTable("Data", "JAGS", "Its mean K", "Ours", "Our mean K", "Ratio")
	prior := priors.Spec{Concentration: 0.5, Mean: []float64{0, 0}, MeanPrecision: 0.05, Dof: 5, Scale: []float64{4}}
	truth := b.unitGaussians([]float64{0.4, 0.3, 0.3}, []float64{-2, -1}, []float64{1.5, -1}, []float64{0, 2})
	for _, n := range []int{90, 500} {
		name := fmt.Sprintf("%d × 2, K = 3", n)
		if !b.wants(name) {
			continue
		}
		x, sweeps, start := b.drawFrom(truth, n, 0), b.size(5000, 50), time.Now()
		r, err := gibbs.Fit(b.ctx, x, nil, &gibbs.Settings{Covariance: mixture.Diagonal, Prior: prior, Sweeps: sweeps, Without: fit.Rounding, Threads: 1})
		if !b.ok(err) {
			continue
		}
		k := r.Diagnostics.Clusters
		ours, theirs, theirMean := k.Effective/time.Since(start).Seconds(), math.NaN(), absent
		if !b.ours {
			start = time.Now()
			if chains, err := b.jags(x, prior, sweeps); b.ok(err) {
				_, effective := mcmc.Rank(chains)
				mean, stdErr := mcmc.Mean(chains)
				theirs, theirMean = effective/time.Since(start).Seconds(), fmt.Sprintf("%.2f ± %.2f", mean, stdErr)
			}
		}
		t.add(name, figures(theirs, ""), theirMean, figures(ours, ""), fmt.Sprintf("%.2f ± %.2f", k.Mean, k.StdErr), times(ours/theirs))
	}
	b.print(t)
}

// jags returns K after each sweep of four chains, past a burn-in of a fifth as many.
func (b *bench) jags(x *mat.Dense, prior priors.Spec, sweeps int) (chains [][]float64, _ error) {
	vector := func(values ...float64) string {
		return "c(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ", ") + ")"
	}
	n, d := x.Dims()
	files := map[string]string{
		"mixture.bug": jagsModel,
		"data.R": fmt.Sprintf("N <- %d\nD <- %d\nT <- 12\nalpha <- %g\nbeta <- %g\ndof <- %g\nmean <- %s\n"+
			"scale <- %g\nx <- structure(%s, .Dim = c(%[1]d, %[2]d))\n",
			n, d, prior.Concentration, prior.MeanPrecision, prior.Dof, vector(prior.Mean...),
			prior.Scale[0], vector(mat.DenseCopyOf(x.T()).RawMatrix().Data...)),
		"run.jags": fmt.Sprintf("model in mixture.bug\ndata in data.R\ncompile, nchains(4)\ninitialize\nupdate %d\nmonitor K\nupdate %d\ncoda *\n", sweeps/5, sweeps),
	}
	for name, text := range files {
		if err := os.WriteFile(b.path(name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(b.ctx, filepath.Join(b.peers, "bin", "jags"), "run.jags")
	cmd.Dir, cmd.Env = b.dir, append(os.Environ(), "OPENBLAS_NUM_THREADS=1")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("JAGS: %w", explained(err, output))
	}
	for chain := range 4 {
		text, err := os.ReadFile(b.path(fmt.Sprintf("CODAchain%d.txt", chain+1)))
		if err != nil {
			return nil, err
		}
		fields, draws := strings.Fields(string(text)), make([]float64, sweeps)
		if len(fields) != 2*sweeps {
			return nil, fmt.Errorf("JAGS wrote %d draws, and not %d", len(fields)/2, sweeps)
		}
		for s := range draws {
			if draws[s], err = strconv.ParseFloat(fields[2*s+1], 64); err != nil {
				return nil, err
			}
		}
		chains = append(chains, draws)
	}
	return chains, nil
}
