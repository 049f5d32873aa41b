package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
)

// emIterations is the length of a timed run. Armadillo stops when its likelihood stands
// still and does not say so; that cannot cut a run this short.
const emIterations = 3

// extraIterations is how much longer the second of two runs is, where their difference is timed.
const extraIterations = 100

var iterationMethods = []string{method.MLE, method.VB, method.DPMM}

// iterationShapes returns the standard shapes, and odd ones that the seed draws.
func iterationShapes(l layout, seed uint64) []shape {
	rng := rand.New(rand.NewPCG(seed, 2))
	odd := func(least, most int) int { return least + 2*rng.IntN((most-least)/2+1) }
	return []shape{
		{150, 4, 3, mixture.Full, l},
		{5000, odd(3, 9), odd(3, 9), mixture.Full, l},
		{1_000_000, 2, 8, mixture.Full, l},
		{200_000, 8, 16, mixture.Full, l},
		{100_000, 16, 16, mixture.Full, l},
		{50_000, 64, 16, mixture.Full, l},
		{20_000, 128, 8, mixture.Full, l},
		{100_000, 40, 128, mixture.Diagonal, l},
		{500_000, 8, 16, mixture.Diagonal, l},
		{odd(80_001, 120_001), odd(3, 11), odd(3, 11), mixture.Full, l},
		{odd(20_001, 40_001), odd(13, 35), odd(3, 9), mixture.Full, l},
		{odd(40_001, 80_001), odd(5, 27), odd(5, 19), mixture.Diagonal, l},
		{odd(40_001, 80_001), odd(5, 19), odd(5, 13), mixture.Tied, l},
		{odd(40_001, 80_001), odd(5, 19), odd(5, 19), mixture.Spherical, l},
		{odd(131, 199), odd(3, 13), odd(3, 7), mixture.Full, l},
		{odd(131, 199), odd(3, 13), odd(3, 7), mixture.Diagonal, l},
		{odd(601, 2001), odd(5, 21), odd(3, 9), mixture.Full, l},
		{odd(601, 2001), odd(5, 21), odd(3, 9), mixture.Diagonal, l},
	}
}

// flops counts the arithmetic of an iteration that skips nothing.
func (s shape) flops() float64 {
	n, d, k := float64(s.n), float64(s.d), float64(s.k)
	switch s.structure {
	case mixture.Full:
		return n * k * (2*d*(d+1) + 6*d)
	case mixture.Tied:
		return n * (2*d*(d+1) + 5*d*k)
	}
	return n * k * 8 * d
}

func (b *bench) overlappingIterations() {
	b.say("Every side makes %d textbook iterations from the same start. The ratios of `mle`, `vb` and `dpmm` are all to the "+
		"fastest iteration of any peer, EM or variational; Armadillo has only EM, with full or diagonal covariances. "+
		"The command's iteration, and below 10,000 rows the library's, is the difference between a longer run and a short one. "+
		"*Top r* is the mean of a row's largest responsibility, and *gap* is the largest relative difference between "+
		"the final log-likelihood of `mle` and a peer's.", emIterations)
	b.say("*Peak* is the share of the measured FMA peak that `mle` reaches. It counts a multiply-add as two and the exponentials " +
		"as nothing: 2d(d+1) + 6d for each row and component with full covariances, 8d with diagonal or spherical ones, " +
		"and 5d with tied ones, which add 2d(d+1) for each row. Work that the pass skips, where a responsibility is " +
		"below rounding error, is counted too, so the share can pass 100%%.")
	b.iterationTable(overlapping, kernel.Name(), true)
}

func (b *bench) separatedIterations() {
	b.say("Neighbours are %g deviations apart. The pass skips much of the work that *peak* counts.", separated.separation)
	b.iterationTable(separated, kernel.Name(), false)
}

func (b *bench) avx2Iterations() {
	if !slices.Contains(kernel.Supported(), "avx2") {
		b.say("This processor has no AVX2.")
		return
	}
	defer kernel.Use("avx2")()
	if !b.ours {
		b.say("The clusters overlap. The peers: %s; Armadillo with `-mavx2 -mfma`.", b.worker(newContender(python, 1)).version)
	}
	b.iterationTable(overlapping, "avx2", false)
}

func (b *bench) plainIterations() {
	b.say("The clusters overlap. The peers keep their vector code, and the peak is that of scalar Go.")
	b.iterationTable(overlapping, "go", false)
}

// iterationTable times our iterations under the named kernel, beside the peers' under the
// one in use. A whole table also has the command and scikit-learn's variational fit.
func (b *bench) iterationTable(l layout, kernelName string, whole bool) {
	heading := []string{"Rows × columns", "Top r", "scikit-learn", "Armadillo", "`mle`", "`vb`", "`dpmm`", "Peak", "Gap"}
	if whole {
		heading = append(heading, "scikit-learn, variational", "`mle`, command")
	}
	t := newTable(heading...)
	restore := kernel.Use(kernelName)
	peak := kernel.Peak(cores())
	restore()

	all, large := map[string][]float64{}, map[string][]float64{}
	for p := range b.problemsOf(iterationShapes(l, b.seed)...) {
		theirs := b.peerIterations(p, whole)
		rival := faster(faster(theirs.em, theirs.variational), theirs.armadillo)
		row := []string{p.size(), number("%.2f", stat.Mean(b.predicted(&fit.Outcome{Mixture: p.start}, p.x).Probability, nil)), theirs.em.String(), theirs.armadillo.String()}
		ours := b.ourIterations(p, kernelName)
		for i, name := range iterationMethods {
			row = append(row, ours[i].beside(rival))
			all[name] = append(all[name], rival.seconds/ours[i].seconds)
			if p.large() {
				large[name] = append(large[name], rival.seconds/ours[i].seconds)
			}
		}
		em := ours[0]
		gap := b.agree("the log-likelihood of "+p.String(), em.value(0), theirs.em.value(0), theirs.armadillo.value(0))
		row = append(row, number("%.0f%%", 100*p.flops()/em.seconds/peak), number("%.0e", gap))
		if whole {
			row = append(row, theirs.variational.String(), b.commandIteration(p, em).beside(rival))
		}
		t.add(row...)
	}
	b.say("Kernel %s, whose FMA peak on %d cores is %.0f GFLOP/s.", kernelName, cores(), peak/1e9)
	b.print(t)
	if !b.ours {
		b.print(ratioSummary(all, large))
	}
}

func ratioSummary(all, large map[string][]float64) *table {
	t := newTable("Ratios", "Geometric mean", "Least", "Geometric mean, from 10,000 rows", "Least, from 10,000 rows")
	for _, name := range iterationMethods {
		row := []string{"`" + name + "`"}
		for _, ratios := range [][]float64{all[name], large[name]} {
			if len(ratios) == 0 {
				ratios = []float64{math.NaN()}
			}
			row = append(row, times(stat.GeometricMean(ratios, nil)), times(slices.Min(ratios)))
		}
		t.add(row...)
	}
	return t
}

// ourIterations times each of the iterationMethods.
func (b *bench) ourIterations(p *problem, kernelName string) (ours []reading) {
	defer kernel.Use(kernelName)()
	for _, name := range iterationMethods {
		ours = append(ours, b.ourIteration(p, method.Spec{Method: name}))
	}
	return ours
}

// ourIteration times a textbook iteration of a method. The value is the log-likelihood.
func (b *bench) ourIteration(p *problem, spec method.Spec) reading {
	run := func(iterations int, watch *stopwatch) ([]float64, error) {
		spec.Covariance, spec.Control = p.structure, p.textbook(iterations, watch)
		result, err := spec.Fit(b.ctx, p.x, nil)
		if err != nil {
			return nil, fmt.Errorf("%s on %s: %w", spec.Method, p.shape, err)
		}
		return []float64{result.Common().LogLikelihood}, nil
	}
	if p.large() {
		return b.clockIterations(func(watch *stopwatch) ([]float64, error) { return run(emIterations, watch) })
	}
	// The stopwatch's hook would be a good part of so short an iteration.
	clock := func(iterations int) reading {
		return b.clock(func() ([]float64, error) { return run(iterations, nil) })
	}
	short, long := clock(emIterations), clock(emIterations+extraIterations)
	for again := 0; again < 10 && short.seconds >= long.seconds; again++ { // it was held up
		short = clock(emIterations)
	}
	long.values = short.values
	return perIteration(short, long, extraIterations)
}

// commandIteration makes the longer run long enough to stand out from starting and reading.
func (b *bench) commandIteration(p *problem, library reading) reading {
	if !library.taken() {
		return nothing
	}
	extra := min(max(int(0.2/library.seconds), 5), b.size(2000, 100))
	short, long := b.command(textbookArgs(1, "--covariance", p.structure)...), b.command(textbookArgs(1+extra, "--covariance", p.structure)...)
	return perIteration(short, long, float64(extra))
}

// iterations are the peers' on one problem. The value of EM is the log-likelihood.
type iterations struct{ em, variational, armadillo reading }

type rivalsKey struct {
	shape shape
	avx2  bool
}

func (b *bench) peerIterations(p *problem, variational bool) iterations {
	key := rivalsKey{p.shape, newContender(python, 1).avx2}
	if known, ok := b.rivals[key]; ok && !variational {
		return known
	}
	words := []any{"em", dataFile, p.structure, meansFile, covariancesFile, emIterations}
	theirs := iterations{b.race(python, p.size(), words...), nothing, nothing}
	if p.structure == mixture.Full || p.structure == mixture.Diagonal {
		theirs.armadillo = b.race(armadillo, p.size(), words...)
	}
	if variational && theirs.em.taken() { // the same array operations, so the same thread count
		words[0] = "variational"
		theirs.variational = b.best(b.request(newContender(python, theirs.em.threads), words...))
	}
	b.rivals[key] = theirs
	return theirs
}
