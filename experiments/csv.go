package experiments

import (
	"bytes"
	"encoding/csv"
	"math"
	"slices"
	"strconv"

	"github.com/gmm/gmm/dataset"
)

const timingsFile = "timings.csv"

// A sheet is a CSV file whose rows begin by saying which data and method they are about.
type sheet struct {
	*dataset.Writer
	text                 bytes.Buffer
	dataKeys, methodKeys []string // the parameters of all the grids
}

func (p *plan) newSheet(columns ...string) *sheet {
	dataKeys, methodKeys := map[string]bool{}, map[string]bool{}
	for _, d := range p.designs {
		for _, data := range d.Data {
			for key := range data.Grid {
				dataKeys[key] = true
			}
		}
		for _, method := range d.Methods {
			for key := range method.Grid {
				methodKeys[key] = true
			}
		}
	}
	s := &sheet{dataKeys: sortedKeys(dataKeys), methodKeys: sortedKeys(methodKeys)}
	s.Writer = dataset.NewWriter(&s.text)
	s.Header(slices.Concat(
		[]string{"study", "experiment", "data"}, collect(s.dataKeys, func(key string) string { return "data_" + key }),
		[]string{"method"}, collect(s.methodKeys, func(key string) string { return "method_" + key }), columns)...)
	return s
}

func (s *sheet) begin(d *design, data, method int) {
	s.Text(d.study.Name)
	s.Text(d.Name)
	s.variant(d.data[data].variant, s.dataKeys)
	s.variant(d.methods[method].variant, s.methodKeys)
}

func (s *sheet) variant(v variant, keys []string) {
	s.Text(v.name)
	point := v.point()
	for _, key := range keys {
		value, given := point[key]
		if x, isNumber := number(value); isNumber {
			s.Float(x)
		} else if given {
			s.Text(show(value))
		} else {
			s.Text("")
		}
	}
}

// values leaves a cell empty for NaN.
func (s *sheet) values(values ...float64) {
	for _, value := range values {
		if math.IsNaN(value) {
			s.Text("")
		} else {
			s.Float(value)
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
			s.begin(c.design, c.data, c.method)
			s.Int(c.replicate)
			s.Text(strconv.FormatUint(c.draw().Seed, 10))
			s.Text(m.Name)
			s.values(c.record().Values[i])
			s.Text(c.record().Error)
			s.EndRow()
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
					s.begin(d, data, method)
					s.Text(m.Name)
					s.Text(string(m.Statistic))
					s.Int(e.N)
					s.values(e.Value, e.Low, e.High)
					s.EndRow()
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
			s.begin(d, c.data, c.method)
			s.Text(d.methods[c.rival].label(""))
			s.Text(c.metric.Name)
			s.Text(string(c.metric.Statistic))
			s.Int(c.N)
			s.values(c.Value, c.Low, c.High)
			s.Text(string(c.Test))
			s.values(c.P, c.adjusted)
			s.Text(map[int]string{1: "method", -1: "rival"}[c.outcome()])
			s.EndRow()
		}
	}
	return s.bytes()
}

// timings has the time of each cell's fit.
func (p *plan) timings(cells []cell) []byte {
	s := p.newSheet("replicate", "reused", "key", "seconds")
	for _, c := range cells {
		s.begin(c.design, c.data, c.method)
		s.Int(c.replicate)
		s.Text(strconv.FormatBool(c.record().reused))
		s.Text(c.record().Key)
		s.values(c.record().Seconds)
		s.EndRow()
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
