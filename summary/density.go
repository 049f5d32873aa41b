package summary

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/modelfile"
)

// kindOf says how many clusters a model has, and what they are made of.
func kindOf(model *modelfile.Model) string {
	c := model.Composite()
	if c == nil {
		m := model.Common().Mixture
		return fmt.Sprintf("%s, %v covariance", english.Count(m.Len(), "component"), m.Structure())
	}
	parts := c.Parts()
	text := english.Count(c.Len(), "cluster")
	if c.IsGrouped() {
		text += " of " + english.Count(len(parts.Clusters), "component")
	}
	switch numeric := parts.Numeric.(type) {
	case *mixture.Mixture:
		return fmt.Sprintf("%s, %v covariance", text, numeric.Structure())
	case *mixture.LowRank:
		return fmt.Sprintf("%s, %v covariance", text, mixture.LowRankStructure)
	case nil:
		return text + ", all columns categorical"
	}
	return text
}

// addEncoding adds a line for each way in which a model sees its columns other than as they are.
func (s *Summary) addEncoding(model *modelfile.Model) {
	c := model.Composite()
	if c == nil {
		return
	}
	parts, names := c.Parts(), model.ColumnNames()
	var maps, piles, categories, few, shares []string
	for j, column := range parts.Encoding.Columns() {
		name := shorten(names[j])
		if !column.Transform.IsIdentity() {
			maps = append(maps, fmt.Sprintf("%s: %v", name, column.Transform))
		}
		if len(column.Piles) > 0 {
			piles = append(piles, fmt.Sprintf("%s at %s", name, strings.Trim(fmt.Sprint(column.Piles), "[]")))
		}
		if len(column.Values) > 0 {
			few = append(few, name)
		}
		if len(column.Levels) > 0 {
			categories = append(categories, name)
		}
	}
	if ratios := parts.Encoding.Shares(); ratios != nil {
		for _, j := range ratios.Columns {
			shares = append(shares, shorten(names[j]))
		}
	}
	for _, line := range []struct {
		title string
		items []string
	}{
		{"Categories, given as the most probable level", categories}, {"Transformed for the fit, but not above", maps},
		{"Numbers with few values, fitted as categories", few},
		{"Fitted as log-ratios to the last", shares}, {"Values with a probability of their own", piles},
	} {
		if line.items != nil {
			s.printf("%s:\n  %s\n", line.title, shortList(line.items))
		}
	}
}

// A category is a categorical column, with the probability of each level in each cluster.
type category struct {
	levels        []string
	probabilities [][]float64
}

// categoriesOf returns the categorical columns of a model, by their places.
func categoriesOf(model *modelfile.Model) map[int]category {
	c := model.Composite()
	if c == nil {
		return nil
	}
	parts, categories := c.Parts(), map[int]category{}
	weights, columns := parts.Weights, parts.Encoding.Columns()
	if parts.Numeric != nil {
		weights = parts.Numeric.Weights()
	}
	for t, j := range parts.Encoding.Sources()[parts.Encoding.Numeric():] {
		levels := columns[j].Levels
		if len(levels) == 0 {
			continue
		}
		pooled := slices.Collect(slices.Chunk(make([]float64, c.Len()*len(levels)), len(levels)))
		for k, cluster := range parts.Clusters { // a conditional may leave a cluster no weight
			floats.AddScaled(pooled[cluster], max(weights[k], 1e-300), parts.Tables[k][t])
		}
		for _, p := range pooled {
			floats.Scale(1/floats.Sum(p), p)
		}
		categories[j] = category{levels, pooled}
	}
	return categories
}

// cells returns the most probable level of each of the first n clusters, with its probability.
func (c category) cells(n int) (cells []string) {
	for _, p := range c.probabilities[:n] {
		best := floats.MaxIdx(p)
		cells = append(cells, fmt.Sprintf("%s %3.0f%%", shorten(c.levels[best]), 100*p[best]))
	}
	return cells
}

// eachLevel calls f with the name, mean and deviation of the indicator of each level in cluster k.
func (c category) eachLevel(column string, k int, f func(name string, mean, deviation float64)) {
	for level, p := range c.probabilities[k] {
		f(column+"="+c.levels[level], p, math.Sqrt(max(p*(1-p), 0)))
	}
}
