package main

import (
	"fmt"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/internal/english"
)

func (b *bench) wideTables() {
	b.say("`auto.Fit` and `gmm fit DATA.npy` beside scikit-learn's `PCA(50)` and then `BayesianGaussianMixture` of 20 components. " +
		"Ten clusters share five factors. Rows 2 and 3 have ten times the rows and the columns of row 1. Memory is the command's peak.")
	t := newTable("Rows × columns", "scikit-learn", "Library", "Command", "Our ARI", "Data", "Memory")
	for _, size := range [][2]int{{1000, 200}, {10_000, 200}, {1000, 2000}, {1000, 784}, {5000, 500}, {60_000, 784}} {
		n, d := b.size(size[0], 200), b.size(size[1], 80)
		name := fmt.Sprintf("%s × %s", english.Thousands(n), english.Thousands(d))
		if !b.wants(name) {
			continue
		}
		sample, err := synthetic.Factors(synthetic.FactorDesign{Rows: n, Columns: d, Components: 10, Separation: 1, Rank: 5, Shared: true}, b.seed)
		if !b.ok(err) || !b.ok(b.saveData(sample.X)) {
			continue
		}
		rival := b.race(python, "wide "+name, "wide_fit", dataFile)
		ours, clusters := b.automaticFit(sample.X, nil)
		if clusters == nil {
			continue
		}
		ari, err := compare.ARI(sample.Labels, clusters)
		b.ok(err)
		command := b.watchedCommand("fit", dataFile)
		t.add(name, rival.String(), ours.beside(rival), command.beside(rival), number("%.2f", ari), mebibytes(float64(8*n*d)), mebibytes(command.value(0)))
	}
	b.print(t)
	b.say("`gmm --help` peaks at " + mebibytes(b.watchedCommand("--help").value(0)) + ".")
}
