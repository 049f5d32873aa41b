package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/exchange"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// A pairing is a class with a cluster.
type pairing struct {
	Class   string
	Cluster int
}

// A tally is the weight of the rows with each pairing.
type tally map[pairing]float64

// score reports how well the clusters agree with the labels.
func (in *input) score(ctx context.Context, c *console, report io.Writer, density mixture.Density, column string) error {
	counts := tally{}
	err := in.eachBatch(func(batch *dataset.Table) error {
		prediction, err := density.Predict(ctx, batch.X)
		if err != nil {
			return err
		}
		for i, cluster := range prediction.Cluster {
			weight := 1.0
			if batch.Weights != nil {
				weight = batch.Weights[i]
			}
			counts[pairing{batch.Labels[i], cluster}] += weight
		}
		return nil
	})
	if err == nil && c.group() != nil {
		counts, err = counts.overGroup(c.group())
	}
	if err != nil || !c.leads() {
		return err
	}
	return counts.report(c, report, column)
}

// overGroup returns the sum of the tallies of all processes.
func (t tally) overGroup(group rows.Group) (tally, error) {
	parts, err := exchange.All(group, t)
	if err != nil {
		return nil, err
	}
	sum := tally{}
	for _, part := range parts {
		for pair, weight := range part {
			sum[pair] += weight
		}
	}
	return sum, nil
}

func (t tally) report(c *console, w io.Writer, column string) error {
	pairs := slices.SortedFunc(maps.Keys(t), func(a, b pairing) int {
		return cmp.Or(strings.Compare(a.Class, b.Class), cmp.Compare(a.Cluster, b.Cluster))
	})
	labels := make([]string, len(pairs))
	for i, pair := range pairs {
		labels[i] = pair.Class
	}
	classes, places := numberClasses(labels)
	var confusion compare.Confusion
	var unlabelled float64
	for _, pair := range pairs {
		if pair.Class == "" {
			unlabelled += t[pair]
		} else if err := confusion.Add(places[pair.Class], pair.Cluster, t[pair]); err != nil {
			return err
		}
	}
	if confusion.Total() == 0 {
		c.warn(fmt.Sprintf("no row has a label in %q, so there is nothing to score", column))
		return nil
	}
	if unlabelled > 0 {
		c.note(fmt.Sprintf("rows without a label (%s) are fitted, but not scored", amount(unlabelled)))
	}
	fmt.Fprintf(w, "\nAgreement with %q: ARI %.4f, NMI %.4f\nRows of each class in each cluster:\n", column, confusion.ARI(), confusion.NMI())
	table := confusion.Text(func(k int) string { return shorten(classes[k]) }, clusterName)
	fmt.Fprintln(w, strings.TrimRight(table, "\n"))
	return nil
}

func clusterName(k int) string {
	if k == mixture.NoiseCluster {
		return "noise"
	}
	return strconv.Itoa(k)
}
