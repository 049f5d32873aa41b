package experiments

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/figure"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/parallel"
)

// An exhibit is what a view makes of the results.
type exhibit struct {
	figure    *figure.Figure
	err       error // why there is no figure
	svg, pdf  []byte
	caption   string
	findings  []document.Finding
	headlines []headline
	tables    []namedTable
	standings []standing
}

// A namedTable has what tells its file from the others of its view.
type namedTable struct {
	name string
	document.Table
}

func (d *design) exhibit(ctx context.Context, v View) (e exhibit) {
	switch l := d.layout(v); v.Kind {
	case Summary, Trend, Optimum:
		e = l.summaryExhibit()
	case Spread:
		e = l.spreadExhibit()
	case Trace:
		e = l.traceExhibit()
	case Posterior:
		e = l.posteriorExhibit()
	default:
		e = l.galleryExhibit(ctx)
	}
	if e.figure != nil && e.err == nil {
		var svg, pdf bytes.Buffer
		e.err = cmp.Or(e.figure.Encode(&svg, figure.SVG), e.figure.Encode(&pdf, figure.PDF))
		e.svg, e.pdf = svg.Bytes(), pdf.Bytes()
	}
	return e
}

// A reporter gathers the files of a report.
type reporter struct {
	files           map[string][]byte
	figures, tables int             // how many so far
	defined         map[string]bool // the metrics that a caption of this study has defined
	overview        overview
	main            map[*Study][]document.Finding
}

// report returns all the files but the timings, by name.
func (p *plan) report(ctx context.Context, threads int) (map[string][]byte, error) {
	var jobs []func()
	exhibits := map[*design][]exhibit{}
	for _, d := range p.designs {
		made := make([]exhibit, len(d.Views))
		exhibits[d] = made
		for i, v := range d.Views {
			jobs = append(jobs, func() { made[i] = d.exhibit(ctx, v) })
		}
	}
	if err := parallel.For(ctx, threads, len(jobs), func(_, i int) error { jobs[i](); return ctx.Err() }); err != nil {
		return nil, err
	}

	r := reporter{files: map[string][]byte{"results.csv": p.results(), "summary.csv": p.summary()}, main: map[*Study][]document.Finding{}}
	doc := document.Document{Title: "Experiments with Gaussian mixtures", Lead: p.lead()}
	for i := range p.studies {
		study := &p.studies[i]
		chapter := document.Chapter{ID: study.Name, Title: cmp.Or(study.Title, study.Name), Paragraphs: paragraphs(study.About)}
		r.defined = map[string]bool{}
		for _, d := range p.designs {
			if d.study == study {
				chapter.Sections = append(chapter.Sections, r.section(d, exhibits[d]))
			}
		}
		if len(p.studies) == 1 {
			if chapter.Title != unnamedStudy {
				doc.Title = chapter.Title
			}
			chapter.Title = "Results"
			doc.Lead, chapter.Paragraphs = append(chapter.Paragraphs, doc.Lead...), nil
		}
		doc.Chapters = append(doc.Chapters, chapter)
	}
	doc.Chapters = slices.Concat(mainFindings(p.studies, r.main), r.overview.chapters(), doc.Chapters, []document.Chapter{appendix()})

	var errHTML, errManifest error
	r.files["report.md"] = doc.Markdown()
	r.files["report.html"], errHTML = doc.HTML()
	r.files["manifest.json"], errManifest = p.manifest()
	return r.files, cmp.Or(errHTML, errManifest)
}

func (p *plan) lead() []string {
	var cells, failed int
	for _, d := range p.designs {
		for _, r := range d.cells {
			cells, failed = cells+1, failed+int(indicator(r.Error != ""))
		}
	}
	failures := "None failed."
	if failed > 0 {
		failures = fmt.Sprintf("Of those, %d failed, for reasons that are listed with their experiments.", failed)
	}
	return []string{fmt.Sprintf("This report covers %s in %s. %s Every figure, table and finding is computed from the results.",
		english.Count(cells, "fit"), english.Count(len(p.designs), "experiment"), failures)}
}

func (d *design) title() string { return cmp.Or(d.Title, "Experiment "+d.Name) }

func (r *reporter) section(d *design, exhibits []exhibit) document.Section {
	id := d.study.Name + "." + d.Name // no name holds a dot, so no two are alike
	s := document.Section{ID: id, Title: d.title(), Paragraphs: slices.Concat(paragraphs(d.About), notesOf(d))}
	for i, e := range exhibits {
		e.caption = sentences(d.Views[i].Caption, e.caption, r.definitions(d, d.Views[i]))
		s.Exhibits = append(s.Exhibits, r.place(e, fmt.Sprintf("%s.%d", id, i+1)))
		r.overview.add(d, e.standings)
		if h, ok := d.headlineOf(exhibits, i); ok {
			r.main[d.study] = append(r.main[d.study], h.finding(d, last(s.Exhibits)))
		}
	}
	s.Exhibits = append(s.Exhibits, document.Exhibit{Tables: d.smallPrint()})
	return s
}

// definitions defines the metrics of a view that the study has not shown before.
func (r *reporter) definitions(d *design, v View) (text string) {
	for _, m := range d.metricsOf(v) {
		if !r.defined[m.Label] && m.About != "" {
			text = sentences(text, m.Label+": "+m.About+".")
		}
		r.defined[m.Label] = true
	}
	return text
}

var notInFileName = regexp.MustCompile(`[^a-z0-9_]+`)

// place numbers an exhibit's figure and tables, and gives them their files.
func (r *reporter) place(e exhibit, name string) document.Exhibit {
	placed := document.Exhibit{Findings: e.findings}
	if e.err != nil {
		placed.Findings = append(placed.Findings, document.Finding{Topic: "No figure", Text: e.err.Error() + "."})
	} else if e.svg != nil {
		r.figures++
		placed.Figure = &document.Figure{Number: r.figures, Caption: e.caption, Path: "figures/" + name + ".svg", SVG: e.svg}
		r.files[placed.Figure.Path], r.files["figures/"+name+".pdf"] = e.svg, e.pdf
	}
	for _, t := range e.tables {
		r.tables++
		stem := strings.TrimSuffix(fmt.Sprintf("tables/%s.%.40s", name, notInFileName.ReplaceAllString(strings.ToLower(t.name), "_")), ".")
		if r.files[stem+".tex"] != nil {
			stem += fmt.Sprintf(".%d", r.tables)
		}
		t.Number, t.Open = r.tables, len(placed.Tables) == 0
		r.files[stem+".tex"] = t.LaTeX()
		placed.Tables = append(placed.Tables, t.Table)
	}
	return placed
}

// smallPrint returns the tables of an experiment's failures, if any, and of its parameters.
func (d *design) smallPrint() (tables []document.Table) {
	failures := document.Table{Header: []string{"Method", "First reason", "Failed"}, Labels: 2}
	var total int
	for method, v := range d.methods {
		var reasons []string
		for i := method; i < len(d.cells); i += len(d.methods) {
			if d.cells[i].Error != "" {
				reasons = append(reasons, d.cells[i].Error)
			}
		}
		if total += len(reasons); len(reasons) > 0 {
			failures.Rows = append(failures.Rows, textRow(v.label(""), reasons[0], fmt.Sprintf("%d of %d", len(reasons), len(d.draws))))
		}
	}
	if failures.Caption = fmt.Sprintf("Failures: %d of %s.", total, english.Count(len(d.cells), "fit")); total > 0 {
		tables = append(tables, failures)
	}

	design := document.Table{Caption: "Design: the parameters of the data and the methods.", Header: []string{"Kind", "Name", "Parameters"}, Labels: 3}
	for _, data := range d.Data {
		design.Rows = append(design.Rows, textRow("data", data.Name, parameters(data.Params, data.Grid)))
	}
	for _, m := range d.Methods {
		design.Rows = append(design.Rows, textRow("method", m.Name, parameters(m.Params, m.Grid)))
	}
	return append(tables, design)
}

func parameters(params Params, grid Grid) string {
	parts := collect(sortedKeys(params), func(key string) string { return key + " = " + show(params[key]) })
	for _, key := range sortedKeys(grid) {
		parts = append(parts, key+" = each of "+strings.Join(collect(grid[key], show), ", "))
	}
	return strings.Join(parts, "; ")
}

func appendix() document.Chapter {
	built := versions()
	return document.Chapter{ID: "_appendix", Title: "How to read and repeat this", Paragraphs: []string{
		"Every method sees the same rows at each seed. Intervals are over seeds: Student's t for a mean, Wilson's for a share, " +
			"and order statistics for a median, which takes six seeds. An interval stops at the ends of its metric's range. " +
			"A failed fit is left out of a mean or a median, and a table " +
			"then says in parentheses how many seeds remain. Bold marks the best value in a setting.",
		"One method beats another if its estimate is better in the digits shown, " +
			"and a two-sided test at 5% on the paired seeds agrees: Student's t for a mean, and otherwise the sign test, in which a failed fit loses. " +
			"No correction is made for the number of comparisons.",
		fmt.Sprintf("The same spec and data give the same bytes with the same program (%s) on the same kernel (%s). "+
			"manifest.json holds the spec, the seeds and the hashes of the data; results.csv every measurement; summary.csv the estimates; "+
			"timings.csv the times; figures/ the figures as SVG and PDF; and tables/ the numbered tables as LaTeX.",
			strings.Join(collect(sortedKeys(built), func(name string) string { return name + " " + strings.TrimPrefix(built[name], "go") }), ", "), kernel.Name()),
	}}
}
