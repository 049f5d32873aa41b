package document

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
)

// markup matches what could begin Markdown, mathematics or HTML, in a line or at its start.
// An underscore inside a word cannot.
var markup = regexp.MustCompile("[\\\\`*\\[\\]#|~$<>&]|\\b_+|_+\\b|^[-+=] ?|^[0-9]+[.)] ")

func markdownText(text string) string {
	return markup.ReplaceAllStringFunc(strings.Join(strings.Fields(text), " "), func(match string) string {
		switch rest := strings.TrimLeft(match, "0123456789"); {
		case match == "<":
			return "&lt;"
		case match == ">":
			return "&gt;"
		case match == "&":
			return "&amp;"
		case match[0] == '_':
			return strings.Repeat(`\_`, len(match))
		default:
			return strings.TrimSuffix(match, rest) + `\` + rest
		}
	})
}

// Markdown returns the document as GitHub-flavoured Markdown that links to its figures.
func (d Document) Markdown() []byte {
	var w markdown
	w.heading("#", d.Title, d.Lead)
	for _, card := range d.Cards {
		w.heading("##", card.Question, card.Answers)
		if card.Figure != nil {
			fmt.Fprintf(&w, "![](%s)\n\n", card.Figure.Path)
		}
	}
	for _, chapter := range d.Chapters {
		w.heading("##", chapter.Title, chapter.Paragraphs)
		for _, section := range chapter.Sections {
			w.heading("###", section.Title, section.Paragraphs)
			for _, exhibit := range section.Exhibits {
				w.exhibit(exhibit)
			}
		}
	}
	return w.Bytes()
}

type markdown struct{ bytes.Buffer }

func (w *markdown) heading(level, title string, paragraphs []string) {
	if title != "" {
		fmt.Fprintf(w, "%s %s\n\n", level, markdownText(title))
	}
	for _, paragraph := range paragraphs {
		fmt.Fprintf(w, "%s\n\n", markdownText(paragraph))
	}
}

func (w *markdown) exhibit(e Exhibit) {
	if f := e.Figure; f != nil {
		fmt.Fprintf(w, "![Figure %d](%s)\n\n**Figure %[1]d.** %[3]s\n\n", f.Number, f.Path, markdownText(f.Caption))
	}
	for _, finding := range e.Findings {
		fmt.Fprintf(w, "- **%s** %s\n", markdownText(finding.LeadIn()), markdownText(finding.Text))
	}
	if len(e.Findings) > 0 {
		w.WriteByte('\n')
	}
	for _, table := range e.Tables {
		w.table(table)
	}
}

func (w *markdown) table(t Table) {
	if t.Number > 0 {
		fmt.Fprintf(w, "**Table %d.** ", t.Number)
	}
	fmt.Fprintf(w, "%s\n\n|", markdownText(t.Caption))
	for _, name := range t.Header {
		fmt.Fprintf(w, " %s |", markdownText(name))
	}
	fmt.Fprintf(w, "\n|%s%s\n", strings.Repeat(":--|", t.Labels), strings.Repeat("--:|", len(t.Header)-t.Labels))
	for _, row := range t.Rows {
		for _, cell := range row {
			text := markdownText(cell.Text)
			if cell.Best {
				text = "**" + text + "**"
			}
			fmt.Fprintf(w, "| %s ", strings.TrimSpace(text+" "+markdownText(cell.SmallPrint())))
		}
		w.WriteString("|\n")
	}
	w.WriteByte('\n')
}
