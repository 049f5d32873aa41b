package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// numberClasses returns the distinct labels but the empty one, whole numbers in their order
// and then the rest in theirs, and the place of each. The empty label has the place -1.
func numberClasses(labels []string) (classes []string, places map[string]int) {
	places = map[string]int{}
	for _, label := range labels {
		places[label] = 0
	}
	delete(places, "")
	classes = slices.SortedFunc(maps.Keys(places), func(a, b string) int {
		x, errA := strconv.Atoi(a)
		y, errB := strconv.Atoi(b)
		switch {
		case errA == nil && errB != nil:
			return -1
		case errA != nil && errB == nil:
			return 1
		}
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	})
	for k, class := range classes {
		places[class] = k
	}
	places[""] = -1
	return classes, places
}

func placesOf(labels []string, places map[string]int) []int {
	indices := make([]int, len(labels))
	for i, label := range labels {
		indices[i] = places[label]
	}
	return indices
}

// knownComponents returns the component of each row for --known, and the number of
// components, which at zero is that of the classes. Classes that are all numbers of
// components are taken as such. A row whose label is empty or -1 is free.
func knownComponents(c *console, labels []string, k int) ([]int, int, error) {
	classes, places := numberClasses(slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == "-1" }))
	places["-1"], k = -1, cmp.Or(k, len(classes))
	switch {
	case len(classes) == 0:
		return nil, 0, errors.New("--known: no row has a class")
	case len(classes) > k:
		return nil, 0, fmt.Errorf("--known: there are %d classes (%s), but only %d components", len(classes), listNames(classes), k)
	}
	if slices.ContainsFunc(classes, func(class string) bool {
		n, err := strconv.Atoi(class)
		return err != nil || n < 0 || n >= k
	}) {
		c.note(fmt.Sprintf("the known classes %s are the components from 0, in that order", listNames(classes)))
		return placesOf(labels, places), k, nil
	}
	for _, class := range classes {
		places[class], _ = strconv.Atoi(class)
	}
	return placesOf(labels, places), k, nil
}

// startComponents returns the component of each row for --start-labels.
func startComponents(labels []string) ([]int, error) {
	if i := slices.Index(labels, ""); i >= 0 {
		return nil, fmt.Errorf("--start-labels: row %d has no class; for partly labelled rows, use --known", i+1)
	}
	_, places := numberClasses(labels)
	return placesOf(labels, places), nil
}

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

// overGroup returns the sum of the tallies of all processes. A group carries numbers, so
// each byte travels as one.
func (t tally) overGroup(group rows.Group) (tally, error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(t); err != nil {
		return nil, err
	}
	var message []float64
	for _, b := range encoded.Bytes() {
		message = append(message, float64(b))
	}
	messages, err := group.AllGather(message)
	if err != nil {
		return nil, err
	}
	sum := tally{}
	for _, message := range messages {
		encoded.Reset()
		for _, x := range message {
			encoded.WriteByte(byte(x))
		}
		var part tally
		if err := gob.NewDecoder(&encoded).Decode(&part); err != nil {
			return nil, err
		}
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
