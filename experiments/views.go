package experiments

import (
	"cmp"
	"fmt"
	"slices"
)

func (d *design) resolveViews() error {
	if d.Views = slices.Clone(d.Views); len(d.Views) == 0 {
		d.Views = []View{{}}
		if len(d.Data) >= fewestRanked && len(d.methods) > 1 && len(d.methods) <= mostSeries && len(d.directedMetrics()) > 0 {
			d.Views = append(d.Views, View{Kind: Ranks})
		}
	}
	for i := range d.Views {
		if err := d.resolveView(&d.Views[i]); err != nil {
			return fmt.Errorf("view %d: %w", i+1, err)
		}
	}
	return nil
}

// fewestRanked is the number of data sets from which methods are ranked unasked.
const fewestRanked = 3

// directedMetrics returns the names of those with a better end.
func (d *design) directedMetrics() []string {
	return slices.DeleteFunc(d.metricNames(), func(name string) bool { return d.metric(name).Better == "" })
}

var kinds = []Kind{Summary, Trend, Optimum, Spread, Ranks, Cost, Trace, Weights, Clusters, Boundaries, Posterior, CoClustering}

func (k Kind) overSeeds() bool { return k.hasX() || k == Spread || k == Ranks || k == Cost }

func (k Kind) hasMetrics() bool { return k.overSeeds() || k == Trace }

func (k Kind) hasX() bool { return k == Summary || k == Trend || k == Optimum }

func (d *design) resolveView(v *View) error {
	switch v.Kind = cmp.Or(v.Kind, Summary); {
	case !slices.Contains(kinds, v.Kind):
		return unknown("kind", v.Kind, kinds)
	case v.X+v.XLabel != "" && !v.Kind.hasX():
		return fmt.Errorf("x does not apply to the kind %s", v.Kind)
	case v.Metrics != nil && !v.Kind.hasMetrics():
		return fmt.Errorf("metrics do not apply to the kind %s", v.Kind)
	case v.Headline != "" && !v.Kind.overSeeds():
		return fmt.Errorf("headline does not apply to the kind %s", v.Kind)
	case v.Seeds != 0 && v.Kind != Trace:
		return fmt.Errorf("seeds does not apply to the kind %s", v.Kind)
	case v.Seeds < 0 || v.Seeds > d.Seeds:
		return fmt.Errorf("seeds is %d, but must be from 1 to the experiment's %d", v.Seeds, d.Seeds)
	}
	if err := cmp.Or(chooseNames("data set", &v.Data, d.dataNames()), chooseNames("method", &v.Methods, d.methodNames())); err != nil {
		return err
	}
	if len(v.Metrics) == 0 && (v.Kind == Ranks || v.Kind == Cost) {
		v.Metrics = d.directedMetrics()
	}
	if v.Kind.hasMetrics() {
		if err := chooseNames("metric", &v.Metrics, d.metricNames()); err != nil {
			return err
		}
	}
	if v.Headline != "" && !slices.Contains(v.Metrics, v.Headline) {
		return unknown("headline", v.Headline, v.Metrics)
	}
	for _, m := range d.metricsOf(*v) {
		if m.Better == "" && v.Kind.overSeeds() && v.Kind != Summary && v.Kind != Trend {
			return fmt.Errorf("the kind %s needs metrics with a better end, and %s has none", v.Kind, m.Name)
		}
	}
	if err := v.checkPublished(); err != nil || !v.Kind.hasX() {
		return err
	}
	return d.resolveX(v)
}

// chooseNames checks that the chosen names are known. No names mean all.
func chooseNames(what string, chosen *[]string, known []string) error {
	if len(*chosen) == 0 {
		*chosen = known
		return nil
	}
	isKnown := setOf(known)
	for _, name := range *chosen {
		if !isKnown[name] {
			return unknown(what, name, known)
		}
	}
	return checkDistinct(what, *chosen)
}

func (d *design) resolveX(v *View) error {
	sizes := map[string]int{}
	count := func(shown bool, grid Grid) {
		for key, values := range grid {
			if shown {
				sizes[key] = max(sizes[key], len(values))
			}
		}
	}
	shownData, shownMethods := setOf(v.Data), setOf(v.Methods)
	for _, data := range d.Data {
		count(shownData[data.Name], data.Grid)
	}
	for _, m := range d.Methods {
		count(shownMethods[m.Name] && m.Best == "", m.Grid)
	}
	if v.X == "" && v.Kind == Summary {
		delete(sizes, "method") // methods are to be ranked, not set along the axis
	}
	switch keys := sortedKeys(sizes); {
	case v.X != "" && sizes[v.X] == 0:
		return unknown("grid parameter", v.X, keys)
	case v.X == "" && len(keys) > 0:
		v.X = slices.MaxFunc(keys, func(a, b string) int { return sizes[a] - sizes[b] })
	case v.X == "" && v.Kind != Summary:
		return fmt.Errorf("the kind %s needs a grid", v.Kind)
	}
	v.XLabel = cmp.Or(v.XLabel, v.X)
	return nil
}

// metricsOf returns the metrics that a view shows.
func (d *design) metricsOf(v View) []*Metric {
	return collect(v.Metrics, d.metric)
}
