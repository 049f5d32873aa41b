package main

import (
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/gmm/gmm/auto"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/vb"
)

func (b *bench) choices() {
	b.say("The mean ARI against the column `class`, of `auto` and of `auto` with one part left out. `vb` has none of them, and no text " +
		"columns. *Held out* is the log density of every fifth row under `auto` less that under `vb`, when both are fitted to the rest, " +
		"on the tables that have no text: its mean over tables and its median, in nats for each row.")
	t := newTable("Folder", "`auto`", "No grouping", "No transforms", "No tails", "`vb`", "Held out")
	for _, folder := range []string{"real", "shapes"} {
		var aris [5][]float64
		var gains []float64
		for table := range b.labelledTables(folder) {
			for i, clusters := range b.ablations(table.Table) {
				aris[i] = append(aris[i], agreement(table.classes, clusters))
			}
			if table.Levels == nil {
				gains = append(gains, b.heldOutGain(table.X))
			}
		}
		row := []string{folder}
		for _, values := range aris {
			row = append(row, number("%.3f", stat.Mean(values, nil)))
		}
		if slices.Sort(gains); gains != nil {
			t.add(append(row, number("%+.2f", stat.Mean(gains, nil))+number(", %+.2f", gains[len(gains)/2]))...)
		}
	}
	b.print(t)
}

// ablations returns the clusters of the rows under each column of the table above. A fit that fails gives none.
func (b *bench) ablations(table *dataset.Table) (clusters [5][]int) {
	whole, err := auto.Fit(b.ctx, table.X, nil, &auto.Settings{Levels: table.Levels})
	if !b.ok(err) {
		return clusters
	}
	clusters[0] = b.predicted(whole, table.X).Cluster
	ungrouped := *whole
	if ungrouped.Clusters = lists.UpTo(len(whole.Clusters)); b.ok(ungrouped.Assemble()) {
		clusters[1] = b.predicted(&ungrouped, table.X).Cluster
	}
	for i, without := range []auto.Settings{{Transform: []string{"none"}}, {Family: fit.Gaussian}} {
		name := []string{auto.Transforms, auto.Tails}[i]
		if clusters[2+i] = clusters[0]; slices.ContainsFunc(whole.Choices, func(c auto.Choice) bool { return c.Name == name && c.Taken }) {
			without.Levels = table.Levels
			if result, err := auto.Fit(b.ctx, table.X, nil, &without); b.ok(err) {
				clusters[2+i] = b.predicted(result, table.X).Cluster
			}
		}
	}
	if numbers, err := dataset.Read(b.ctx, b.path(textFile), nil); err != nil { // it has only text
		clusters[4] = make([]int, len(clusters[0]))
	} else if plain, err := vb.Fit(b.ctx, numbers.X, nil, nil); b.ok(err) {
		clusters[4] = b.predicted(plain, numbers.X).Cluster
	}
	return clusters
}

func (b *bench) heldOutGain(x *mat.Dense) float64 {
	held, kept := lists.Partition(x.RawMatrix().Rows, func(i int) bool { return i%5 == 0 })
	test, train := linalg.PickRows(x, held), linalg.PickRows(x, kept)
	score := func(result fit.Result, err error) float64 {
		if !b.ok(err) {
			return 0
		}
		return stat.Mean(b.predicted(result, test).LogDensity, nil)
	}
	return score(auto.Fit(b.ctx, train, nil, nil)) - score(vb.Fit(b.ctx, train, nil, nil))
}
