package main

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"

	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
)

// A job is a use of the command whose growth is measured.
type job struct {
	name string
	rows int
	run  func(*problem) reading
}

func (b *bench) jobs() []job {
	with := func(args ...any) func(*problem) reading {
		return func(*problem) reading { return b.watchedCommand(args...) }
	}
	return []job{
		{"20 iterations of `mle`", 200_000, with(textbookArgs(20)...)},
		{"5 iterations, 5% of values missing", 50_000, b.fitWithGaps},
		{"A default fit", 20_000, with("fit", dataFile)},
		{"`predict`", 100_000, with("predict", startFile, dataFile)},
		{"20 Gibbs sweeps", 4000, with("fit", dataFile, "--method", method.Gibbs, "--start", startFile, "--sweeps", 20)},
		{"`plot`, as SVG", 50_000, with("plot", startFile, dataFile, "-o", "figure.svg")},
		{"A report of 4 cells", 20_000, b.report},
	}
}

func (b *bench) scaling() {
	b.say("Each job runs through the command on 4 columns with K = 4, and then with ten times the rows, the columns or the " +
		"components. A cell has the time, its multiple of the first, and the peak resident memory. Ten times N or K should " +
		"cost at most 10×, and ten times d at most 100×, since the covariances are full. A default fit also searches longer " +
		"when there are more clusters to find.")
	t := newTable("Job", "N", "As given", "10 N", "10 d", "10 K")
	for _, j := range b.jobs() {
		if !b.wants(j.name) {
			continue
		}
		n, base := b.size(j.rows, 400), nothing
		row := []string{j.name, english.Thousands(n)}
		d, k := b.size(4, 1), b.size(4, 1)
		for i, size := range [][3]int{{n, d, k}, {10 * n, d, k}, {n, 10 * d, k}, {n, d, 10 * k}} {
			r := nothing
			if p, err := newProblem(shape{size[0], size[1], size[2], mixture.Full, distinct}, b.seed); b.ok(err) && b.ok(b.saveProblem(p)) {
				r = j.run(p)
			}
			if i == 0 {
				base = r
			}
			row = append(row, fmt.Sprintf("%s, %s, %s", r, times(r.seconds/base.seconds), mebibytes(r.value(0))))
		}
		t.add(row...)
	}
	b.print(t)
}

func (b *bench) fitWithGaps(p *problem) reading {
	rng, values := rand.New(rand.NewPCG(b.seed, 3)), p.x.RawMatrix().Data
	for i := range values {
		if rng.Float64() < 0.05 {
			values[i] = math.NaN()
		}
	}
	if !b.ok(b.saveData(p.x)) {
		return nothing
	}
	return b.watchedCommand(textbookArgs(5)...)
}

const reportSpec = `name = "growth"
[[experiment]]
name = "growth"
seeds = 2
metrics = ["ari", "held_out"]
data = [{ generator = "gaussians", rows = %d, columns = %d, components = %d }]
methods = [
  { name = "EM", method = "mle", known_k = true, without = ["moves", "multi-start"] },
  { name = "VB", method = "vb", known_k = true, textbook = true },
]
`

func (b *bench) report(p *problem) reading {
	if !b.ok(b.create("spec.toml", func(w io.Writer) error {
		_, err := fmt.Fprintf(w, reportSpec, p.n, p.d, p.k)
		return err
	})) {
		return nothing
	}
	experiment := b.launch(true, []any{"experiment", "spec.toml", "-o", "report"})
	return b.best(func() (reading, error) {
		if err := os.RemoveAll(b.path("report")); err != nil { // or its cells would be reused
			return nothing, err
		}
		return experiment()
	})
}
