package experiments

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gmm/gmm/experiments/internal/document"
	"github.com/gmm/gmm/internal/english"
)

// A headline is a finding without its fine print, for the opening of the report.
type headline struct {
	metric *Metric
	text   string
}

// headlineOf returns what a view adds to the main findings: its Headline or, in a study that
// has none, the first finding of each experiment.
func (d *design) headlineOf(exhibits []exhibit, view int) (headline, bool) {
	all := exhibits[view].headlines
	i := slices.IndexFunc(all, func(h headline) bool { return h.metric.Name == d.Views[view].Headline })
	chosen := slices.ContainsFunc(d.study.Experiments, func(e Experiment) bool {
		return slices.ContainsFunc(e.Views, func(v View) bool { return v.Headline != "" })
	})
	if !chosen && view == slices.IndexFunc(exhibits, func(e exhibit) bool { return len(e.headlines) > 0 }) {
		i = 0
	}
	if i < 0 {
		return headline{}, false
	}
	return all[i], true
}

// finding words the headline, and points to the exhibit that it comes from.
func (h headline) finding(d *design, from document.Exhibit) document.Finding {
	var source string
	if from.Figure != nil {
		source = fmt.Sprintf(" (Figure %d)", from.Figure.Number)
	} else if len(from.Tables) > 0 {
		source = fmt.Sprintf(" (Table %d)", from.Tables[0].Number)
	}
	text := h.metric.Label + source + ". " + h.text
	if h.metric.needsBaseline() {
		text += " The baseline is " + d.Baseline + "."
	}
	return document.Finding{Topic: d.title(), Text: text}
}

// mainFindings returns the opening chapter, given the findings of each study.
func mainFindings(studies []Study, findings map[*Study][]document.Finding) []document.Chapter {
	chapter := document.Chapter{ID: "_findings", Title: "Main findings"}
	for i := range studies {
		study := &studies[i]
		section := document.Section{Exhibits: []document.Exhibit{{Findings: findings[study]}}}
		if len(studies) > 1 {
			section.Title = cmp.Or(study.Title, study.Name)
		}
		if len(findings[study]) > 0 {
			chapter.Sections = append(chapter.Sections, section)
		}
	}
	if len(chapter.Sections) == 0 {
		return nil
	}
	return []document.Chapter{chapter}
}

// An overview counts how the methods in focus do, over the whole report.
type overview struct {
	settings, behind, beaten, ahead int
	methods                         []string
	losses                          [][]document.Cell
}

func (o *overview) add(d *design, standings []standing) {
	for _, m := range d.Methods {
		if m.Focus && !slices.Contains(o.methods, m.Name) {
			o.methods = append(o.methods, m.Name)
		}
	}
	for _, st := range standings {
		o.settings, o.behind, o.beaten, o.ahead = o.settings+st.settings, o.behind+st.behind, o.beaten+st.beaten, o.ahead+st.ahead
		if st.beaten > 0 {
			o.losses = append(o.losses, textRow(d.study.Name+": "+d.Name, st.metric, st.method, st.rival, st.where,
				st.ours, st.theirs, fmt.Sprintf("%d of %d", st.beaten, st.settings)))
		}
	}
}

func (o *overview) chapters() []document.Chapter {
	if o.settings == 0 {
		return nil
	}
	e := document.Exhibit{Findings: []document.Finding{{Topic: "Overall", Text: fmt.Sprintf(
		"In %s of a method in focus with its rivals, one for each metric and setting, it beats them all in %d, is beaten by one in %d, "+
			"and trails within chance in %d. In the other %d it is level with the best, or ahead within chance.",
		english.Count(o.settings, "comparison"), o.ahead, o.beaten, o.behind-o.beaten, o.settings-o.behind-o.ahead)}}}
	if len(o.losses) > 0 {
		e.Tables = []document.Table{{
			Caption: "Every metric on which a method in focus is beaten, with the setting where the gap is widest.", Labels: 5, Rows: o.losses, Open: true,
			Header: []string{"Experiment", "Metric", "Method", "Rival", "Setting", "Its value", "Rival's", "Settings lost"},
		}}
	}
	about := "In focus: " + list(o.methods) + ". The other methods of each experiment are their rivals. To beat is to be better beyond chance, by a paired test at 5%."
	return []document.Chapter{{ID: "_losses", Title: "Where the methods in focus lose", Paragraphs: []string{about}, Sections: []document.Section{{Exhibits: []document.Exhibit{e}}}}}
}
