package main

import (
	"encoding/json"
	"fmt"
	"iter"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/mcmc"
	"github.com/gmm/gmm/modelfile"
)

// smallTables yields the numeric columns of wine, and of the real tables that have under 1,000 rows,
// under 20 columns and no gaps. Of tables with the same numbers it takes the first.
func (b *bench) smallTables() iter.Seq2[string, *mat.Dense] {
	return func(yield func(string, *mat.Dense) bool) {
		for name, set := range b.publicSets("wine") {
			if !yield(name, set.X) {
				return
			}
		}
		previous := new(mat.Dense)
		for _, path := range b.tablesIn("real") {
			name := strings.TrimSuffix(filepath.Base(path), ".csv")
			if !b.wants(name) {
				continue
			}
			set, err := dataset.Read(b.ctx, path, &dataset.Options{Label: "class"})
			if err != nil {
				continue // it has no numbers
			}
			if n, d := set.X.Dims(); n >= 1000 || d >= 20 || floats.HasNaN(set.X.RawMatrix().Data) || mat.Equal(set.X, previous) {
				continue
			}
			if previous = set.X; !yield(name, set.X) {
				return
			}
		}
	}
}

func (b *bench) chains() {
	const seeds = 2
	b.say("The sampler at its defaults with %d seeds, on the numeric columns of wine and of the tables in `DATA/real` that have under 1,000 rows, "+
		"under 20 columns and no gaps. The distance is the total variation between the P(K) of the two converged runs.", seeds)
	t := newTable("Data", "Converged", "Most sweeps", "Mean time", "Mean K", "Distance")
	var runs, converged int
	for name, x := range b.smallTables() {
		var posteriors [][]float64
		var sweeps int
		distance, meanK, start := math.NaN(), 0.0, time.Now()
		for seed := range seeds {
			r, err := gibbs.Fit(b.ctx, x, nil, &gibbs.Settings{Seed: b.seed + uint64(seed)})
			if runs++; !b.ok(err) {
				continue
			}
			sweeps, meanK = max(sweeps, len(r.Trace)-r.BurnIn), meanK+r.Diagnostics.Clusters.Mean/seeds
			if r.Status != fit.Converged {
				continue
			}
			posterior := padded(r.ClusterCounts, 1000)
			for _, other := range posteriors {
				if apart := floats.Distance(posterior, other, 1) / 2; !(apart <= distance) {
					distance = apart
				}
			}
			posteriors, converged = append(posteriors, posterior), converged+1
		}
		t.add(name, fmt.Sprintf("%d of %d", len(posteriors), seeds), english.Thousands(sweeps),
			figures(time.Since(start).Seconds()/seeds, " s"), number("%.1f", meanK), number("%.3f", distance))
	}
	t.add("All", outOf(converged, runs), absent, absent, absent, absent)
	b.print(t)
}

// The runs that mixing compares. On more values than mostMixedValues one chain of this length never leaves its mode.
const mixedChains, mixedSweeps, mostMixedValues = 4, 1000, 5000

func (b *bench) mixing() {
	if b.earlier == "" {
		b.say("This needs the command of a release whose sampler has one chain: give it with -earlier.")
		return
	}
	b.say("Effective draws of K a second, from %d chains of %d sweeps on one core, on the tables of `chains` that have up to %d values. "+
		"The earlier sampler holds a prior that it learns, under which K may hardly move. Its chains are judged one by one, which counts "+
		"every draw of a chain that is stuck, and together. Ours runs under that same prior, and under the default, which is harder to sample.",
		mixedChains, mixedSweeps, mostMixedValues)
	t := newTable("Data", "Earlier, one by one", "Earlier, together", "Ours, same prior", "Ratio to together", "Ours, default", "Ratio to one by one")
	for name, x := range b.smallTables() {
		if n, d := x.Dims(); n*d > mostMixedValues || !b.ok(b.saveData(x)) {
			continue
		}
		alone, together, first, err := b.earlierRates()
		if !b.ok(err) {
			continue
		}
		same, byDefault := b.rate(x, gibbs.Settings{Prior: first.Prior}), b.rate(x, gibbs.Settings{})
		t.add(name, figures(alone, ""), figures(together, ""), figures(same, ""), times(same/together), figures(byDefault, ""), times(byDefault/alone))
	}
	b.print(t)
}

func (b *bench) rate(x *mat.Dense, s gibbs.Settings) float64 {
	s.Chains, s.Sweeps, s.Seed, s.Threads = mixedChains, b.size(mixedSweeps, 20), b.seed, 1
	start := time.Now()
	r, err := gibbs.Fit(b.ctx, x, nil, &s)
	if !b.ok(err) {
		return math.NaN()
	}
	return r.Diagnostics.Clusters.Effective / time.Since(start).Seconds()
}

// earlierRates runs the earlier command on the saved data, once for each chain. All hold the prior that the first learns.
func (b *bench) earlierRates() (alone, together float64, first *gibbs.Result, _ error) {
	const modelFile, priorFile = "earlier.json", "prior.json"
	var chains [][]float64
	var seconds float64
	for chain := range uint64(mixedChains) {
		cmd := exec.CommandContext(b.ctx, b.earlier, "fit", b.path(dataFile), "--method", "gibbs", "--threads", "1", "-o", b.path(modelFile),
			"--sweeps", strconv.Itoa(b.size(mixedSweeps, 20)), "--seed", strconv.FormatUint(b.seed+chain, 10))
		if first != nil {
			cmd.Args = append(cmd.Args, "--prior", b.path(priorFile))
		}
		start := time.Now()
		if output, err := cmd.CombinedOutput(); err != nil {
			return 0, 0, nil, fmt.Errorf("the earlier command: %w", explained(err, output))
		}
		seconds += time.Since(start).Seconds()
		model, err := modelfile.Load(b.path(modelFile))
		if err != nil {
			return 0, 0, nil, err
		}
		r := model.Result.(*gibbs.Result)
		if first == nil {
			if err := b.savePrior(priorFile, modelFile); err != nil {
				return 0, 0, nil, err
			}
			first = r
		}
		var counts []float64
		for _, k := range r.Clusters[r.BurnIn:] {
			counts = append(counts, float64(k))
		}
		_, effective := mcmc.Rank([][]float64{counts})
		chains, alone = append(chains, counts), alone+effective
	}
	_, together = mcmc.Rank(chains)
	return alone / seconds, together / seconds, first, nil
}

// savePrior copies the prior of a model file into a file of its own.
func (b *bench) savePrior(name, model string) error {
	text, err := os.ReadFile(b.path(model))
	if err != nil {
		return err
	}
	var document struct {
		Prior json.RawMessage `json:"prior"`
	}
	if err := json.Unmarshal(text, &document); err != nil {
		return err
	}
	return os.WriteFile(b.path(name), document.Prior, 0o600)
}
