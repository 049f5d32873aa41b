package experiments

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// blank matches {EXPERIMENT.METRIC: METHOD; KEY = VALUE; ...} in a study's answer.
var blank = regexp.MustCompile(`\{([\w-]+)\.([^:{}]+):([^{}]+)\}`)

// fillAnswer returns a study's answer with its numbers. It is an error if one has no value,
// as when the spec was edited and its answer was not.
func fillAnswer(answer string, designs []*design) (_ string, err error) {
	text := blank.ReplaceAllStringFunc(answer, func(match string) string {
		parts := blank.FindStringSubmatch(match)
		for _, d := range designs {
			if d.Name == parts[1] && slices.Contains(d.metricNames(), parts[2]) {
				m := d.metric(parts[2])
				if e := m.pooled(d.matching(m, collect(strings.Split(parts[3], ";"), strings.TrimSpace))); e.N > 0 {
					return m.format(e.Value)
				}
			}
		}
		err = cmp.Or(err, fmt.Errorf("%s has no value", match))
		return match
	})
	return sentences(text), err
}

// matching returns a metric's values in each setting that has all the given parts in its labels:
// the names of a method and a data set, and points of their grids.
func (d *design) matching(m *Metric, wanted []string) (settings [][]float64) {
	for data, dataVariant := range d.data {
		for method, methodVariant := range d.methods {
			has := setOf(slices.Concat([]string{dataVariant.name, methodVariant.name}, dataVariant.coordinates(""), methodVariant.coordinates("")))
			if !slices.ContainsFunc(wanted, func(part string) bool { return !has[part] }) {
				settings = append(settings, d.values(data, method, m.Name))
			}
		}
	}
	return settings
}
