package experiments

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/lists"
)

const timingsFile = "timings.csv"

// A sheet is a CSV file whose rows begin by saying which data and method they are about.
type sheet struct {
	*dataset.Writer
	text                 bytes.Buffer
	dataKeys, methodKeys []string // the parameters of all the grids
}

func (p *plan) newSheet(columns ...string) *sheet {
	s := new(sheet)
	for _, d := range p.designs {
		for _, data := range d.Data {
			s.dataKeys = append(s.dataKeys, sortedKeys(data.Grid)...)
		}
		for _, method := range d.Methods {
			s.methodKeys = append(s.methodKeys, sortedKeys(method.Grid)...)
		}
	}
	s.dataKeys, s.methodKeys = lists.Distinct(s.dataKeys), lists.Distinct(s.methodKeys)
	s.Writer = dataset.NewWriter(&s.text)
	s.Header(slices.Concat(
		[]string{"study", "experiment", "data"}, collect(s.dataKeys, func(key string) string { return "data_" + key }),
		[]string{"method"}, collect(s.methodKeys, func(key string) string { return "method_" + key }), columns)...)
	return s
}

// row writes what is to be said of a method on a data set.
func (s *sheet) row(d *design, data, method int, values ...any) {
	s.cells(d.study.Name, d.Name)
	s.variant(d.data[data].variant, s.dataKeys)
	s.variant(d.methods[method].variant, s.methodKeys)
	s.cells(values...)
	s.EndRow()
}

func (s *sheet) variant(v variant, keys []string) {
	s.Text(v.name)
	point := v.point()
	for _, key := range keys {
		if x, isNumber := number(point[key]); isNumber {
			s.Float(x)
		} else if value, given := point[key]; given {
			s.Text(show(value))
		} else {
			s.Text("")
		}
	}
}

// cells writes any value but a float64 as fmt prints it, and leaves a cell empty for NaN.
func (s *sheet) cells(values ...any) {
	for _, value := range values {
		if x, isFloat := value.(float64); !isFloat {
			s.Text(fmt.Sprint(value))
		} else if math.IsNaN(x) {
			s.Text("")
		} else {
			s.Float(x)
		}
	}
}

func (s *sheet) bytes() []byte {
	_ = s.Flush() // a buffer cannot fail
	return s.text.Bytes()
}

// results has a row for each metric of each cell.
func (p *plan) results() []byte {
	s := p.newSheet("replicate", "seed", "metric", "value", "error")
	for _, c := range p.cells() {
		for i, m := range c.design.Metrics {
			s.row(c.design, c.data, c.method, c.replicate, c.draw().Seed, m.Name, c.record().Values[i], c.record().Error)
		}
	}
	return s.bytes()
}

// summary has a row for each metric of each method on each data set.
func (p *plan) summary() []byte {
	s := p.newSheet("metric", "statistic", "seeds", "estimate", "low", "high")
	for _, d := range p.designs {
		for data := range d.data {
			for method := range d.methods {
				for _, m := range d.Metrics {
					e := m.estimate(d.values(data, method, m.Name))
					s.row(d, data, method, m.Name, m.Statistic, e.N, e.Value, e.Low, e.High)
				}
			}
		}
	}
	return s.bytes()
}

// comparisons has a row for each paired comparison of the designs.
func (p *plan) comparisons(designs []*design) []byte {
	s := p.newSheet("rival", "metric", "statistic", "seeds", "difference", "lower", "upper", "test", "p_value", "p_adjusted", "winner")
	for _, d := range designs {
		for _, c := range d.comparisons {
			winner := map[int]string{1: "method", -1: "rival"}[c.outcome()]
			s.row(d, c.data, c.method, d.methods[c.rival].label(""), c.metric.Name, c.metric.Statistic,
				c.N, c.Value, c.Low, c.High, c.Test, c.P, c.adjusted, winner)
		}
	}
	return s.bytes()
}

// timings has the time of each cell's fit.
func (p *plan) timings(cells []cell) []byte {
	s := p.newSheet("replicate", "reused", "key", "seconds")
	for _, c := range cells {
		s.row(c.design, c.data, c.method, c.replicate, c.record().reused, c.record().Key, c.record().Seconds)
	}
	return s.bytes()
}

// recallTimes gives the cells of an earlier report their times, which only its timings hold.
// If those are gone or damaged, the times are unknown.
func (r *runner) recallTimes(cells []cell) {
	seconds := map[string]string{}
	if file, err := r.folder.Open(timingsFile); err == nil {
		defer func() { _ = file.Close() }()
		rows, _ := csv.NewReader(file).ReadAll()
		for _, row := range rows {
			seconds[row[max(0, len(row)-2)]] = last(row)
		}
	}
	for _, c := range cells {
		if kept := c.record(); kept.reused && kept.Seconds == 0 {
			var err error
			if kept.Seconds, err = strconv.ParseFloat(seconds[kept.Key], 64); err != nil {
				kept.Seconds = math.NaN()
			}
		}
	}
}
