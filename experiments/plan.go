package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/internal/memory"
)

// A plan is a list of studies, checked, with their defaults filled in and their grids expanded.
type plan struct {
	studies []Study
	designs []*design

	cellsAtOnce int // that the memory holds
}

// A design is an experiment with its grids expanded.
type design struct {
	*Experiment
	study    *Study
	data     []dataVariant
	methods  []methodVariant
	baseline int // its index in methods, or -1
	notes    []string

	// The report fills these in.
	comparisons []*comparison
	choices     [][]document.Cell // the points that methods with Best are shown at

	// Running fills these in. See drawAt and cellAt for their order.
	draws []draw
	cells []record
}

func (d *design) drawAt(data, replicate int) *draw { return &d.draws[data*d.Seeds+replicate] }

func (d *design) cellAt(data, replicate, method int) *record {
	return &d.cells[(data*d.Seeds+replicate)*len(d.methods)+method]
}

func (e Experiment) nameAt(i int) string { return cmp.Or(e.Name, strconv.Itoa(i+1)) }

// size returns the number of cells.
func (e Experiment) size() float64 {
	var data, methods float64
	for _, d := range e.Data {
		data += d.Grid.size()
	}
	for _, m := range e.Methods {
		methods += m.Grid.size()
	}
	return max(1, data) * max(1, methods) * float64(max(1, cmp.Or(e.Seeds, DefaultSeeds)))
}

func newPlan(studies []Study) (*plan, error) {
	if len(studies) == 0 {
		return nil, errors.New("there is no study to run")
	}
	p := &plan{studies: slices.Clone(studies)}
	for i := range p.studies {
		if err := p.add(&p.studies[i]); err != nil {
			return nil, err
		}
	}
	var cells float64
	for _, d := range p.designs {
		cells += d.size()
	}
	if cells > MaxCells {
		return nil, fmt.Errorf("%.0f cells are past the limit of %d; use fewer seeds or smaller grids", cells, MaxCells)
	}
	for _, d := range p.designs {
		if err := d.resolve(); err != nil {
			return nil, fmt.Errorf("experiment %s: %w", d.Name, err)
		}
	}
	return p, checkNames("study", collect(p.studies, func(s Study) string { return s.Name }))
}

const unnamedStudy = "study"

func (p *plan) add(study *Study) error {
	study.Name, study.Experiments = cmp.Or(study.Name, unnamedStudy), slices.Clone(study.Experiments)
	if len(study.Experiments) == 0 {
		return fmt.Errorf("the study %q has no experiment", study.Name)
	}
	for i := range study.Experiments {
		d := &design{Experiment: &study.Experiments[i], study: study}
		d.Name = d.nameAt(i)
		d.expandFiles()
		p.designs = append(p.designs, d)
	}
	return checkNames("experiment", collect(study.Experiments, func(e Experiment) string { return e.Name }))
}

var fileName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$`)

// checkNames checks names that become parts of file names, also where case does not count.
func checkNames(what string, names []string) error {
	for _, name := range names {
		if !fileName.MatchString(name) {
			return fmt.Errorf("the %s name %q must be up to 60 letters, digits, - and _; a title may hold any text", what, name)
		}
	}
	return checkDistinct(what, collect(names, strings.ToLower))
}

func checkDistinct(what string, names []string) error {
	if name, twice := repeated(names); twice {
		return fmt.Errorf("more than one %s is named %q; give each a name of its own", what, name)
	}
	return nil
}

// id names the experiment in files and links. No name holds a dot, so no two are alike.
func (d *design) id() string { return d.study.Name + "." + d.Name }

func (d *design) metric(name string) *Metric { return &d.Metrics[slices.Index(d.metricNames(), name)] }

func (d *design) dataNames() []string { return collect(d.Data, func(s Data) string { return s.Name }) }
func (d *design) methodNames() []string {
	return collect(d.Methods, func(m Method) string { return m.Name })
}
func (d *design) metricNames() []string {
	return collect(d.Metrics, func(m Metric) string { return m.Name })
}

func (d *design) resolve() error {
	switch d.Seeds = cmp.Or(d.Seeds, DefaultSeeds); {
	case d.Seeds < 0:
		return fmt.Errorf("seeds is %d, but must be positive", d.Seeds)
	case len(d.Data) == 0:
		return errors.New("it has no data")
	case len(d.Methods) == 0:
		return errors.New("it has no methods")
	case len(d.Metrics) == 0:
		return fmt.Errorf("it has no metrics: choose from %s", strings.Join(builtInMetricNames(), ", "))
	}
	for _, step := range []func() error{d.resolveData, d.resolveMethods, d.resolveBaseline, d.resolveMetrics, d.checkBest, d.resolveViews} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (d *design) resolveData() error {
	for i := range d.Data {
		variants, err := d.Data[i].resolve()
		if err != nil {
			return fmt.Errorf("data %q: %w", cmp.Or(d.Data[i].Name, strconv.Itoa(i+1)), err)
		}
		d.data = append(d.data, variants...)
	}
	return checkDistinct("data set", d.dataNames())
}

func (d *design) resolveMethods() error {
	d.Methods = slices.Clone(d.Methods)
	for i := range d.Methods {
		variants, err := d.Methods[i].resolve()
		if err != nil {
			return fmt.Errorf("method %q: %w", cmp.Or(d.Methods[i].Name, strconv.Itoa(i+1)), err)
		}
		d.methods = append(d.methods, variants...)
	}
	return checkDistinct("method", d.methodNames())
}

func (d *design) resolveBaseline() error {
	d.baseline = slices.IndexFunc(d.methods, func(m methodVariant) bool { return m.name == d.Baseline })
	switch {
	case d.Baseline != "" && d.baseline < 0:
		return unknown("baseline", d.Baseline, d.methodNames())
	case d.Baseline != "" && len(d.methods[d.baseline].grid) > 0:
		return fmt.Errorf("the baseline %q must not have a grid", d.Baseline)
	}
	return nil
}

func (d *design) resolveMetrics() error {
	d.Metrics = slices.Clone(d.Metrics)
	for i := range d.Metrics {
		m := &d.Metrics[i]
		if err := m.resolve(); err != nil {
			return err
		}
		if m.needsBaseline() && d.baseline < 0 {
			return fmt.Errorf("the metric %s needs a baseline", m.Name)
		}
	}
	return checkDistinct("metric", d.metricNames())
}

// open reads the files, and makes room for the results.
func (p *plan) open(ctx context.Context) error {
	tables, hashes, available := map[string]table{}, map[string]string{}, memory.Available()
	p.cellsAtOnce = math.MaxInt
	for _, d := range p.designs {
		files := &shelf{dir: d.study.Dir, tables: tables, hashes: hashes}
		for _, v := range d.data {
			var err error
			if source, ok := v.source.(sizedSource); ok {
				err = source.footprint().check(available)
				p.cellsAtOnce = min(p.cellsAtOnce, source.footprint().cellsAtOnce(available))
			}
			if err = cmp.Or(err, ctx.Err()); err == nil && v.source != nil {
				err = v.source.open(ctx, files)
			}
			if err != nil {
				return fmt.Errorf("experiment %s: data %q: %w", d.Name, v.label(""), err)
			}
		}
		for _, v := range d.methods {
			if v.command == nil {
				continue
			}
			if err := v.command.open(files); err != nil {
				return fmt.Errorf("experiment %s: method %q: %w", d.Name, v.label(""), err)
			}
			if v.command.has(kPlace) && v.command.K == 0 && !v.command.KnownK {
				d.notes = append(d.notes, v.name+" has no k, so its {k} is the true number of clusters")
			}
		}
		d.draws = make([]draw, len(d.data)*d.Seeds)
		d.cells = make([]record, len(d.draws)*len(d.methods))
	}
	return nil
}
