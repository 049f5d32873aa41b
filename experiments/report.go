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
	"github.com/gmm/gmm/internal/lists"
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
}

// A namedTable has what tells its file from the others of its view.
type namedTable struct {
	name string
	document.Table
}

func (d *design) exhibit(ctx context.Context, v View, brief bool) (e exhibit) {
	l := d.layout(v)
	l.brief = brief
	switch v.Kind {
	case Summary, Trend, Optimum:
		e = l.summaryExhibit()
	case Spread:
		e = l.spreadExhibit()
	case Ranks:
		e = l.ranksExhibit()
	case Cost:
		e = l.costExhibit()
	case Trace:
		e = l.traceExhibit()
	case Posterior:
		e = l.posteriorExhibit()
	default:
		e = l.galleryExhibit(ctx)
	}
	e.encode()
	return e
}

func (e *exhibit) encode() {
	if e.figure != nil && e.err == nil {
		var svg, pdf bytes.Buffer
		e.err = cmp.Or(e.figure.Encode(&svg, figure.SVG), e.figure.Encode(&pdf, figure.PDF))
		e.svg, e.pdf = svg.Bytes(), pdf.Bytes()
	}
}

// A reporter gathers the files of a report.
type reporter struct {
	files           map[string][]byte
	figures, tables int // how many so far

	// A report of several studies is brief. It leaves to tables/ the intervals that its figures
	// show, the lists of parameters and the reasons for failures, and does not put its tables into words.
	brief bool
}

// report returns all the files but the timings, by name.
func (p *plan) report(ctx context.Context, threads int) (map[string][]byte, error) {
	r := reporter{brief: len(p.studies) > 1}
	designs := collect(p.designs, (*design).atBest)
	compareAll(designs)
	r.files = map[string][]byte{"results.csv": p.results(), "summary.csv": p.summary(), "comparisons.csv": p.comparisons(designs)}

	var jobs []func()
	exhibits := map[*design][]exhibit{}
	for _, d := range designs {
		made := make([]exhibit, len(d.Views))
		exhibits[d] = made
		for i, v := range d.Views {
			jobs = append(jobs, func() { made[i] = d.exhibit(ctx, v, r.brief) })
		}
	}
	if err := parallel.For(ctx, threads, len(jobs), func(_, i int) error { jobs[i](); return ctx.Err() }); err != nil {
		return nil, err
	}

	doc := document.Document{Title: "Experiments with Gaussian mixtures", Lead: p.lead()}
	for i := range p.studies {
		study := &p.studies[i]
		card, chapter := r.chapter(study, slices.DeleteFunc(slices.Clone(designs), func(d *design) bool { return d.study != study }), exhibits)
		if len(p.studies) == 1 {
			if chapter.Title != unnamedStudy {
				doc.Title = chapter.Title
			}
			chapter.Title = "Results"
		}
		if len(card.Answers) > 0 {
			doc.Cards = append(doc.Cards, card)
		}
		doc.Chapters = append(doc.Chapters, chapter)
	}
	doc.Chapters = slices.Concat(lossesChapter(designs), doc.Chapters, []document.Chapter{appendix(designs)})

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
			cells, failed = cells+1, failed+lists.OneIf(r.Error != "")
		}
	}
	return []string{fmt.Sprintf("%s in %s, of which %d failed. Every number that is not cited is computed from them.",
		english.Count(cells, "fit"), english.Count(len(p.designs), "experiment"), failed)}
}

// chapter returns a study's part of the opening, and its chapter.
func (r *reporter) chapter(study *Study, designs []*design, exhibits map[*design][]exhibit) (document.Card, document.Chapter) {
	card := study.card()
	chapter := document.Chapter{ID: study.Name, Title: cmp.Or(study.Title, study.Name), Paragraphs: paragraphs(study.About)}
	for _, d := range designs {
		s := document.Section{ID: d.id(), Title: cmp.Or(d.Title, "Experiment "+d.Name), Paragraphs: slices.Concat(paragraphs(d.About), notesOf(d))}
		for i, e := range exhibits[d] {
			e.caption = sentences(d.Views[i].Caption, e.caption)
			s.Exhibits = append(s.Exhibits, r.place(e, fmt.Sprintf("%s.%d", d.id(), i+1)))
			if h, ok := d.headlineOf(exhibits[d], i); ok {
				r.open(&card, d, h, last(s.Exhibits))
			}
		}
		s.Exhibits = append(s.Exhibits, r.smallPrint(d))
		chapter.Sections = append(chapter.Sections, s)
	}
	if answer, err := fillAnswer(study.Answer, designs); err != nil {
		chapter.Paragraphs = append(chapter.Paragraphs, fmt.Sprintf("The spec's answer is not used, since %v.", err))
	} else if answer != "" {
		card.Answers = []string{answer}
	}
	return card, chapter
}

var notInFileName = regexp.MustCompile(`[^a-z0-9_]+`)

// save gives an exhibit's figure its files.
func (r *reporter) save(e exhibit, name string) *document.Figure {
	f := &document.Figure{Caption: e.caption, Path: "figures/" + name + ".svg", SVG: e.svg}
	r.files[f.Path], r.files["figures/"+name+".pdf"] = e.svg, e.pdf
	return f
}

// place numbers an exhibit's figure and tables, and gives them their files.
func (r *reporter) place(e exhibit, name string) document.Exhibit {
	placed := document.Exhibit{Findings: e.findings}
	if e.err != nil {
		placed.Findings = append(placed.Findings, document.Finding{Topic: "No figure", Text: e.err.Error() + "."})
	} else if e.svg != nil {
		r.figures++
		placed.Figure = r.save(e, name)
		placed.Figure.Number = r.figures
	}
	for _, t := range e.tables {
		r.tables++
		stem := strings.TrimSuffix(fmt.Sprintf("tables/%s.%.40s", name, notInFileName.ReplaceAllString(strings.ToLower(t.name), "_")), ".")
		if r.files[stem+".tex"] != nil {
			stem += fmt.Sprintf(".%d", r.tables)
		}
		t.Number, t.Open = r.tables, len(placed.Tables) == 0
		r.files[stem+".tex"] = t.LaTeX()
		if r.brief && placed.Figure != nil {
			t.Table = t.WithoutIntervals()
		}
		placed.Tables = append(placed.Tables, t.Table)
	}
	return placed
}

// mostListed is the most rows of small print that a page shows. tables/ has them all.
const mostListed = 60

// smallPrint writes the tables that belong to no view, and returns what the page shows of them.
func (r *reporter) smallPrint(d *design) (e document.Exhibit) {
	failures, failed := d.failuresTable()
	if r.brief && failed > 0 {
		e.Findings = []document.Finding{{Topic: "Failed fits", Text: fmt.Sprintf("%d of %d.", failed, len(d.cells))}}
	}
	for _, t := range []namedTable{{"comparisons", d.comparisonsTable()}, {"failures", failures}, {"best", d.choicesTable()}, {"design", d.designTable()}} {
		if len(t.Rows) == 0 {
			continue
		}
		path := "tables/" + d.id() + "." + t.name + ".tex"
		if r.files[path] = t.LaTeX(); len(t.Rows) > mostListed {
			t.Caption = fmt.Sprintf("%s The first %d of the %d rows of %s.", t.Caption, mostListed, len(t.Rows), path)
			t.Rows = t.Rows[:mostListed]
		}
		if !r.brief {
			e.Tables = append(e.Tables, t.Table)
		}
	}
	return e
}

func (d *design) failuresTable() (t document.Table, total int) {
	t = document.Table{Header: []string{"Method", "First reason", "Failed"}, Labels: 2}
	for method, v := range d.methods {
		var reasons []string
		for i := method; i < len(d.cells); i += len(d.methods) {
			if d.cells[i].Error != "" {
				reasons = append(reasons, d.cells[i].Error)
			}
		}
		if total += len(reasons); len(reasons) > 0 {
			t.Rows = append(t.Rows, textRow(v.label(""), reasons[0], fmt.Sprintf("%d of %d", len(reasons), len(d.draws))))
		}
	}
	t.Caption = fmt.Sprintf("Failures: %d of %s.", total, english.Count(len(d.cells), "fit"))
	return t, total
}

func (d *design) designTable() document.Table {
	t := document.Table{Caption: "Design: the parameters of the data and the methods.", Header: []string{"Kind", "Name", "Parameters"}, Labels: 3}
	for _, data := range d.Data {
		t.Rows = append(t.Rows, textRow("data", data.Name, parameters(data.Params, data.Grid)))
	}
	for _, m := range d.Methods {
		t.Rows = append(t.Rows, textRow("method", m.Name, parameters(m.Params, m.Grid)))
	}
	return t
}

func parameters(params Params, grid Grid) string {
	parts := collect(sortedKeys(params), func(key string) string { return key + " = " + show(params[key]) })
	for _, key := range sortedKeys(grid) {
		parts = append(parts, key+" = each of "+strings.Join(collect(grid[key], show), ", "))
	}
	return strings.Join(parts, "; ")
}

func appendix(designs []*design) document.Chapter {
	var definitions []document.Finding
	for _, d := range designs {
		for _, m := range d.Metrics {
			if m.About != "" {
				definitions = append(definitions, document.Finding{Topic: m.Label, Text: capitalised(m.About + ".")})
			}
		}
	}
	built := versions()
	return document.Chapter{ID: "_appendix", Title: "How to read and repeat this", Paragraphs: []string{
		"Every method sees the same rows at each seed. Intervals are over seeds: Student's t for a mean, Wilson's for a share, " +
			"and order statistics for a median. A failed fit is left out of a mean or a median. Bold marks the best value in a setting.",
		"One method beats another if their estimates differ in the digits shown, and a two-sided test on the paired seeds agrees at 5%, " +
			"after Holm's adjustment for all the report's comparisons. The test is Student's t for a mean, and otherwise the sign test, " +
			"in which a failed fit loses. The intervals of differences are not adjusted.",
		fmt.Sprintf("The same spec and data give the same bytes with the same program (%s) and kernel (%s). "+
			"manifest.json has the spec, results.csv every measurement, summary.csv the estimates, comparisons.csv the tests, and tables/ every table in full.",
			strings.Join(collect(sortedKeys(built), func(name string) string { return name + " " + strings.TrimPrefix(built[name], "go") }), ", "), kernel.Name()),
	}, Sections: []document.Section{{Exhibits: []document.Exhibit{{Findings: firsts(definitions)}}}}}
}
