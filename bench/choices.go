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
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/vb"
)

func (b *bench) choices() {
	b.say("The mean ARI against the column `class`, of `auto` and of `auto` with one part left out. `vb` has none of them, and no text " +
		"columns. *Held out* is the log density of every fifth row under `auto` less that under `vb`, when both are fitted to the rest, " +
		"on the tables that have no text: its mean over tables and its median, in nats for each row.")
	t := newTable("Folder", "`auto`", "No grouping", "No transforms", "No tails", "`vb`", "Held out")
	for _, folder := range []string{"real", "shapes"} {
		paths := b.tablesIn(folder)
		if paths == nil {
			continue
		}
		var aris [5][]float64
		var gains []float64
		for table := range b.labelledTables(paths) {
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

// ablations returns the clusters of the rows under each column of the table above. A fit that fails
// gives one cluster.
func (b *bench) ablations(table *dataset.Table) (clusters [5][]int) {
	label := func(density mixture.Density, err error, x mat.Matrix) []int {
		if err == nil {
			if prediction, err := density.Predict(b.ctx, x); b.ok(err) {
				return prediction.Cluster
			}
		}
		return make([]int, table.X.RawMatrix().Rows)
	}
	whole, err := auto.Fit(b.ctx, table.X, nil, &auto.Settings{Levels: table.Levels})
	if !b.ok(err) {
		return clusters
	}
	ungrouped := *whole
	ungrouped.Clusters = lists.UpTo(len(whole.Clusters))
	err = ungrouped.Assemble()
	clusters[0], clusters[1] = label(whole.Density(), nil, table.X), label(ungrouped.Density(), err, table.X)
	for i, without := range []auto.Settings{{Transform: []string{"none"}}, {Family: fit.Gaussian}} {
		name := []string{auto.Transforms, auto.Tails}[i]
		if clusters[2+i] = clusters[0]; slices.ContainsFunc(whole.Choices, func(c auto.Choice) bool { return c.Name == name && c.Taken }) {
			without.Levels = table.Levels
			if result, err := auto.Fit(b.ctx, table.X, nil, &without); b.ok(err) {
				clusters[2+i] = label(result.Density(), nil, table.X)
			}
		}
	}
	numbers, err := dataset.Read(b.ctx, b.path(textFile), nil)
	if err != nil {
		clusters[4] = label(nil, err, nil)
	} else if plain, err := vb.Fit(b.ctx, numbers.X, nil, nil); b.ok(err) {
		clusters[4] = label(plain.Density(), nil, numbers.X)
	}
	return clusters
}

func (b *bench) heldOutGain(x *mat.Dense) float64 {
	var parts [2][]int
	for i := range x.RawMatrix().Rows {
		parts[min(i%5, 1)] = append(parts[min(i%5, 1)], i)
	}
	test, train := linalg.PickRows(x, parts[0]), linalg.PickRows(x, parts[1])
	score := func(result fit.Result, err error) float64 {
		if b.ok(err) {
			if prediction, err := result.Density().Predict(b.ctx, test); b.ok(err) {
				return stat.Mean(prediction.LogDensity, nil)
			}
		}
		return 0
	}
	return score(auto.Fit(b.ctx, train, nil, nil)) - score(vb.Fit(b.ctx, train, nil, nil))
}
