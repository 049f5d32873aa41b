package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/exchange"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/summary"
)

// A pairing is a class with a cluster.
type pairing struct {
	Class   string
	Cluster int
}

// A tally is the weight of the rows with each pairing.
type tally map[pairing]float64

// score reports how well the clusters agree with the labels.
func (in *input) score(ctx context.Context, c *console, model *modelfile.Model, column string, threads int) error {
	counts, density := tally{}, model.Density().WithThreads(threads)
	err := in.eachBatch(func(batch *dataset.Table) error {
		prediction, err := density.Predict(ctx, batch.X)
		if err != nil {
			return err
		}
		for i, cluster := range prediction.Cluster {
			counts[pairing{batch.Labels[i], cluster}] += lists.Weight(batch.Weights, i)
		}
		return nil
	})
	if err == nil && c.group() != nil {
		counts, err = counts.overGroup(c.group())
	}
	if err != nil || !c.leads() {
		return err
	}
	return counts.report(c, model, column)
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

func (t tally) report(c *console, model *modelfile.Model, column string) error {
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
		c.note(fmt.Sprintf("rows without a label (%.12g) are fitted, but not scored", unlabelled))
	}
	c.reportAsked("agreement", summary.Agreement(&confusion, column, classes, model))
	return nil
}
