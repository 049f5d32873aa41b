package main

import (
	"fmt"
	"math"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/kmeans"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

func (b *bench) defaultFits() {
	b.say("`gmm fit DATA.csv` with no flags, and `dataset.Read` with `auto.Fit`, beside `pandas.read_csv` with a default " +
		"`BayesianGaussianMixture` of 20 components. Our command's time includes starting its process; Python's does not. " +
		"Neighbours are 5 deviations apart if distinct, and 3 if touching. A peer's cluster is a component that gets a row.")
	t := newTable("Rows × columns", "scikit-learn", "Its clusters", "Library", "Command", "Our clusters")
	for p := range b.problemsOf(
		shape{150, 4, 3, mixture.Full, distinct},
		shape{5000, 5, 5, mixture.Full, touching},
		shape{5000, 5, 5, mixture.Full, separated},
		shape{60_000, 6, 9, mixture.Full, distinct},
		shape{5000, 50, 5, mixture.Full, separated},
		shape{1000, 200, 3, mixture.Full, separated},
	) {
		if !b.ok(b.saveText(p.x)) {
			continue
		}
		rival := b.race(python, "default "+p.size(), "default_fit", textFile, peerComponents)
		ours := b.clock(func() ([]float64, error) {
			read, err := dataset.Read(b.ctx, b.path(textFile), nil)
			if err != nil {
				return nil, err
			}
			result, err := auto.Fit(b.ctx, read.X, nil, nil)
			if err != nil {
				return nil, err
			}
			return []float64{float64(result.Mixture.Len())}, nil
		})
		t.add(p.String(), rival.String(), number("%.0f", rival.value(0)),
			ours.beside(rival), b.command("fit", textFile).beside(rival), number("%.0f", ours.value(0)))
	}
	b.print(t)
}

func (b *bench) scoring() {
	b.say("`Predict` gives labels, probabilities and log densities at once. It stands beside the faster of scikit-learn's " +
		"`predict` and `score_samples`, which give one of them each. The Student-t column is the posterior predictive of " +
		"`vb`, beside the same time. The command also reads `.npy` and writes CSV, so it has no ratio.")
	t := newTable("Rows × columns", "scikit-learn", "Gaussian", "Student-t", "Command", "Allocations for one row", "Gap")
	for p := range b.problemsOf(
		shape{150, 4, 3, mixture.Full, overlapping},
		shape{5000, 5, 5, mixture.Full, overlapping},
		shape{1_000_000, 2, 8, mixture.Full, overlapping},
		shape{200_000, 8, 16, mixture.Full, overlapping},
		shape{200_000, 8, 16, mixture.Full, separated},
		shape{20_000, 64, 16, mixture.Full, overlapping},
		shape{200_000, 13, 17, mixture.Diagonal, overlapping},
	) {
		bayesian, err := vb.Fit(b.ctx, p.x, nil, &vb.Settings{Covariance: p.structure, Control: p.textbook(1, nil)})
		if !b.ok(err) {
			continue
		}
		rival := b.race(python, "score "+p.size(), "score", dataFile, p.structure, meansFile, covariancesFile)
		ours, row := b.predict(p.start, p.x), p.x.RawRowView(0)
		allocations := testing.AllocsPerRun(100, func() {
			p.start.Label(row)
			bayesian.Predictive.Label(row)
		})
		t.add(p.String(), rival.String(), ours.beside(rival), b.predict(bayesian.Predictive, p.x).beside(rival),
			b.command("predict", startFile, dataFile).String(), number("%.0f", allocations),
			number("%.0e", b.agree("the log density of "+p.String(), ours.value(0), rival.value(0))))
	}
	b.print(t)
}

// predict times a density on x. The value is the sum of the log densities.
func (b *bench) predict(density mixture.Density, x *mat.Dense) reading {
	r, prediction := timed(b, func() (*mixture.Prediction, error) { return density.Predict(b.ctx, x) })
	if r.taken() {
		r.values = []float64{floats.Sum(prediction.LogDensity)}
	}
	return r
}

func (b *bench) kMeans() {
	b.say("First an iteration of Lloyd's algorithm from the same centres; scikit-learn's is the difference between a long and " +
		"a short run. Then each side at its defaults, where ours also tries moves. The lower inertia is the better.")
	steps := newTable("Rows × columns", "Iterations", "scikit-learn", "Ours", "Gap in inertia")
	whole := newTable("Rows × columns", "scikit-learn", "Library", "Command", "Its inertia", "Our inertia")
	for p := range b.problemsOf(
		shape{150, 4, 3, mixture.Spherical, overlapping},
		shape{5000, 5, 9, mixture.Spherical, overlapping},
		shape{1_000_000, 2, 8, mixture.Spherical, overlapping},
		shape{200_000, 8, 16, mixture.Spherical, overlapping},
		shape{200_000, 8, 16, mixture.Spherical, separated},
		shape{50_000, 63, 33, mixture.Spherical, overlapping},
	) {
		if p.layout == overlapping { // separated clusters are done at once
			steps.add(b.lloydRow(p)...)
		}
		rival := b.race(python, "k-means "+p.size(), "default_kmeans", dataFile, p.k)
		ours := b.clock(func() ([]float64, error) { return b.inertia(p, &kmeans.Settings{Components: p.k}) })
		whole.add(p.String(), rival.String(), ours.beside(rival), b.command("fit", dataFile, "--method", "kmeans", "-k", p.k).beside(rival),
			number("%.7g", rival.value(0)), number("%.7g", ours.value(0)))
	}
	b.print(steps)
	b.print(whole)
}

func (b *bench) lloydRow(p *problem) []string {
	iterations := 21
	long := b.race(python, "Lloyd "+p.size(), "lloyd", dataFile, meansFile, iterations)
	rival := nothing
	if long.taken() {
		iterations = int(long.value(1)) // it stops when no label changes
		short := b.best(b.request(newContender(python, long.threads), "lloyd", dataFile, meansFile, 1))
		rival = perIteration(short, long, float64(iterations-1))
	}
	ours := b.clockIterations(func(watch *stopwatch) ([]float64, error) {
		return b.inertia(p, &kmeans.Settings{Control: p.textbook(iterations, watch)})
	})
	gap := b.agree("the inertia of "+p.String(), ours.value(0), long.value(0))
	return []string{p.String(), fmt.Sprint(iterations), rival.String(), ours.beside(rival), number("%.0e", gap)}
}

func (b *bench) inertia(p *problem, settings *kmeans.Settings) ([]float64, error) {
	result, err := kmeans.Fit(b.ctx, p.x, nil, settings)
	if err != nil {
		return nil, err
	}
	return []float64{result.Inertia}, nil
}

func (b *bench) reading() {
	b.say("`dataset.Read` beside `pandas.read_csv`, on a cached file. The ratio is to pandas's default parser, which is its " +
		"fastest. *Wrong* is the share of values that are not the nearest float64.")
	t := newTable("Rows × columns", "Digits", "Size", "pandas", "Wrong", "pandas, `round_trip`", "Ours", "Wrong")
	for p := range b.problemsOf(
		shape{150, 4, 3, mixture.Full, distinct},
		shape{10_000, 6, 3, mixture.Full, distinct},
		shape{500_000, 8, 3, mixture.Full, distinct},
		shape{5000, 300, 3, mixture.Full, distinct},
	) {
		t.add(b.readingRow(p, "all")...)
		p.x.Apply(func(_, _ int, v float64) float64 { return math.Round(v*1e4) / 1e4 }, p.x)
		b.ok(b.saveData(p.x))
		t.add(b.readingRow(p, "4 decimals")...)
	}
	b.print(t)
}

func (b *bench) readingRow(p *problem, digits string) []string {
	size := fmt.Sprintf("%s × %d", english.Thousands(p.n), p.d)
	b.ok(b.saveText(p.x))
	info, err := os.Stat(b.path(textFile))
	if !b.ok(err) {
		return []string{size, digits}
	}
	rival := b.race(python, "read "+size, "read_csv", textFile, dataFile, "high")
	exact := b.race(python, "read "+size, "read_csv", textFile, dataFile, "round_trip")
	ours, read := timed(b, func() (*dataset.Table, error) { return dataset.Read(b.ctx, b.path(textFile), nil) })
	wrong := 0.0
	for i, v := range p.x.RawMatrix().Data {
		if !ours.taken() || read.X.RawMatrix().Data[i] != v {
			wrong++
		}
	}
	return []string{
		size, digits, figures(float64(info.Size())/1e6, " MB"), rival.String(), percent(rival.value(0)), exact.String(),
		ours.beside(rival), number("%.2g%%", 100*wrong/float64(p.n*p.d)),
	}
}
