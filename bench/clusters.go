package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/internal/parallel"
	"github.com/gmm/gmm/mixture"
)

var bayesianMethods = []string{method.Auto, method.VB, method.DPMM}

// cluster fits x, and returns the number of components and the cluster of each row.
func (b *bench) cluster(spec method.Spec, x *mat.Dense) (k int, clusters []int, err error) {
	result, err := spec.Fit(b.ctx, x, nil)
	if err != nil {
		return 0, nil, err
	}
	if chosen, ok := result.(*auto.Result); ok && !chosen.IsPlain() {
		b.notPlain.Add(1)
	}
	prediction, err := result.Density().Predict(b.ctx, x)
	if err != nil {
		return 0, nil, err
	}
	return result.Common().Mixture.Len(), prediction.Cluster, nil
}

// tally runs n checks in parallel, each of which returns what went wrong or nothing, and
// gives the cells for how many were right and for the others.
func (b *bench) tally(n int, check func(i int) string) (right, misses string) {
	faults := make([]string, n)
	b.notPlain.Store(0)
	b.ok(parallel.For(b.ctx, 0, n, func(_, i int) error {
		faults[i] = check(i)
		return nil
	}))
	faults = slices.DeleteFunc(faults, func(fault string) bool { return fault == "" })
	if right = outOf(n-len(faults), n); b.notPlain.Load() > 0 {
		right += fmt.Sprintf("; %d not plain Gaussians", b.notPlain.Load())
	}
	return right, list(faults)
}

// seedOf returns the seed of a draw, so that no two values of -seed share one.
func (b *bench) seedOf(draw int) uint64 { return 1000*b.seed + uint64(draw) }

func (b *bench) hardCases() {
	draws := b.size(5, 2)
	b.say("`synthetic.HardCases`, at %d seeds. Right is an ARI of at least 0.95 on the rows that are not outliers. Where a "+
		"cluster is not Gaussian it may have several components, if none mixes clusters. Only `mle` gets K: "+
		"the true one. It may refuse five components for three distinct rows, and without noise is excused from outliers.", draws)
	var cases []synthetic.Case
	for draw := range draws {
		for _, c := range synthetic.HardCases(b.seedOf(draw))[:b.size(27, 3)] {
			if c.About = fmt.Sprintf("%s, seed %d", c.Name, b.seedOf(draw)); b.wants(c.Name) {
				cases = append(cases, c)
			}
		}
	}
	outliers := func(c synthetic.Case) bool { return slices.Contains(c.Labels, synthetic.Outlier) }
	ordinary := slices.DeleteFunc(slices.Clone(cases), outliers)
	contaminated := slices.DeleteFunc(slices.Clone(cases), func(c synthetic.Case) bool { return !outliers(c) })

	t := newTable("Method", "Right", "Misses")
	add := func(name string, spec method.Spec, cases []synthetic.Case) {
		right, misses := b.tally(len(cases), func(i int) string {
			if fault := b.hardFault(spec, cases[i]); fault != "" {
				return cases[i].About + ": " + fault
			}
			return ""
		})
		t.add(name, right, misses)
	}
	for _, name := range bayesianMethods {
		add("`"+name+"`", method.Spec{Method: name}, cases)
	}
	add("`mle`", method.Spec{Method: method.MLE}, ordinary)
	add("`mle` with noise, on outliers", method.Spec{Method: method.MLE, Noise: true}, contaminated)
	add("`mle` with noise, on the rest", method.Spec{Method: method.MLE, Noise: true}, ordinary)
	b.print(t)
}

func (b *bench) hardFault(spec method.Spec, c synthetic.Case) string {
	if spec.Threads = 1; spec.Method == method.MLE {
		spec.Components = c.FitK
	}
	_, clusters, err := b.cluster(spec, c.X)
	switch {
	case err == nil:
		return judge(c, clusters)
	case spec.Components > c.K && errors.Is(err, engine.ErrTooFewRows):
		return ""
	}
	return err.Error()
}

// judge returns what is wrong with a clustering of a hard case, or nothing.
func judge(c synthetic.Case, clusters []int) string {
	var truth, found []int
	classOf, mixed := map[int]int{}, false
	for i, class := range c.Labels {
		if class == synthetic.Outlier {
			continue
		}
		truth, found = append(truth, class), append(found, clusters[i])
		if earlier, seen := classOf[clusters[i]]; seen && earlier != class {
			mixed = true
		}
		classOf[clusters[i]] = class
	}
	ari, err := compare.ARI(truth, found)
	maySplit := slices.Contains([]string{"duplicate_rows", "zero_inflated", "zero_in_one_cluster"}, c.Name)
	switch {
	case err != nil:
		return err.Error()
	case ari >= 0.95, maySplit && !mixed:
		return ""
	}
	if _, ok := classOf[mixture.NoiseCluster]; ok {
		return fmt.Sprintf("ARI %.2f, with rows taken for noise", ari)
	}
	return fmt.Sprintf("ARI %.2f", ari)
}

func (b *bench) randomMixtures() {
	b.say("d and K run from 1 to 20, and neighbours are 5 deviations apart. A cluster has at least max(60, 15d) rows, and " +
		"up to ten times as many. Its longest axis is up to 1, 2, 3 or 6 times its shortest.")
	t := newTable("Method", "Start", "True K", "Misses")
	for _, name := range bayesianMethods {
		for components, start := range []string{"default", "one component"} {
			if name == method.Auto && components > 0 {
				continue
			}
			spec := method.Spec{Method: name, Control: fit.Control{Threads: 1, Start: fit.Start{Components: components}}}
			right, misses := b.tally(b.size(100, 2), func(i int) string {
				design := randomDesign(b.seedOf(i), b.size(20, 3))
				sample, err := synthetic.Gaussians(design, b.seedOf(i))
				if err != nil {
					return err.Error()
				}
				k, _, err := b.cluster(spec, sample.X)
				switch {
				case err != nil:
					return err.Error()
				case k != len(design.Sizes):
					return fmt.Sprintf("seed %d, d = %d: %d for %d", b.seedOf(i), design.Columns, k, len(design.Sizes))
				}
				return ""
			})
			t.add("`"+name+"`", start, right, misses)
		}
	}
	b.print(t)
}

func randomDesign(seed uint64, most int) synthetic.Design {
	rng := rand.New(rand.NewPCG(seed, 4))
	design := synthetic.Design{
		Columns: 1 + rng.IntN(most), Sizes: make([]int, 1+rng.IntN(most)),
		Separation: 5, Elongation: []float64{1, 2, 3, 6}[rng.IntN(4)],
	}
	ratio := 1 + 9*rng.Float64()
	for i := range design.Sizes {
		design.Sizes[i] = int(float64(max(60, 15*design.Columns)) * math.Pow(ratio, rng.Float64()))
	}
	return design
}

// defaultClustering times one default fit. The values are its K and its ARI.
func (b *bench) defaultClustering(name string, set *dataset.Table) reading {
	start := time.Now()
	k, clusters, err := b.cluster(method.Spec{Method: name}, set.X)
	if !b.ok(err) {
		return nothing
	}
	return reading{seconds: time.Since(start).Seconds(), values: []float64{float64(k), agreement(set.Labels, clusters)}}
}

func (b *bench) namedSets() {
	b.say("Default fits, given no K. The data are from the SIPU and FCPS batteries in the benchmark suite of Gagolewski et al.")
	t := newTable("Data", "Classes", "`auto`: K", "ARI", "Time", "`vb`: K", "ARI", "Time", "`dpmm`: K", "ARI", "Time")
	for name, set := range b.publicSets("hepta", "tetra", "engytime", "r15", "a1", "d31", "unbalance", "birch1") {
		row := []string{name, fmt.Sprint(len(lists.Distinct(set.Labels)))}
		for _, m := range bayesianMethods {
			r := b.defaultClustering(m, set)
			row = append(row, number("%.0f", r.value(0)), number("%.3f", r.value(1)), r.String())
		}
		t.add(row...)
	}
	b.print(t)
}

func (b *bench) realClasses() {
	b.say("The ARI of each side's default fit, given no K, with the K that it chose in brackets.")
	t := newTable("Data", "Classes", "`vb`", "`dpmm`", "mclust")
	aris := make([][]float64, 3)
	for name, set := range b.publicSets("iris", "wine", "banknote", "diabetes") {
		row := []string{name, fmt.Sprint(len(lists.Distinct(set.Labels)))}
		theirs := b.ask(mclust, "labels", dataFile)
		theirs.values = []float64{theirs.value(0), agreement(set.Labels, theirs.labels())}
		for i, r := range []reading{b.defaultClustering(method.VB, set), b.defaultClustering(method.DPMM, set), theirs} {
			aris[i] = append(aris[i], r.value(1))
			row = append(row, number("%.3f", r.value(1))+number(" (%.0f)", r.value(0)))
		}
		t.add(row...)
	}
	means := []string{"**Mean**", ""}
	for _, values := range aris {
		means = append(means, number("**%.3f**", stat.Mean(values, nil)))
	}
	t.add(means...)
	b.print(t)
}
