// Package document writes a report as Markdown and HTML, and its tables as LaTeX. Every
// string in a Document is plain text, and stays text in each of them.
package document

import (
	"slices"
	"strings"
)

// A Document is a whole report.
type Document struct {
	Title    string
	Lead     []string // paragraphs under the title
	Cards    []Card
	Chapters []Chapter
}

// A Card is a chapter at a glance.
type Card struct {
	ID, Question string // the ID is the chapter's
	Answers      []string
	Figure       *Figure
}

// A Chapter is a part of a report that the contents list.
type Chapter struct {
	ID, Title  string
	Paragraphs []string
	Sections   []Section
}

// A Section is a heading and what follows it. The contents list it if it has an ID.
type Section struct {
	ID, Title  string
	Paragraphs []string
	Exhibits   []Exhibit
}

// An Exhibit is a figure, what was found in it, and its numbers. Any part may be left out.
type Exhibit struct {
	Figure   *Figure
	Findings []Finding
	Tables   []Table
}

// A Finding is a statement under a short lead-in.
type Finding struct{ Topic, Text string }

// LeadIn returns the topic with a full stop, unless it ends a sentence already.
func (f Finding) LeadIn() string {
	if strings.TrimRight(f.Topic, ".?!") != f.Topic {
		return f.Topic
	}
	return f.Topic + "."
}

// A Figure is a numbered picture.
type Figure struct {
	Number  int
	Caption string
	Path    string // of the SVG file, from the report's folder
	SVG     []byte
}

// A Table has a caption and a header. Its first Labels columns hold words, and the rest numbers.
type Table struct {
	Number  int // 0 leaves it unnumbered
	Caption string
	Open    bool // a page shows it unfolded
	Header  []string
	Labels  int
	Rows    [][]Cell
}

// WithoutIntervals returns the table with only its estimates, and the first sentence of its caption.
func (t Table) WithoutIntervals() Table {
	if first, _, more := strings.Cut(t.Caption, ". "); more {
		t.Caption = first + "."
	}
	t.Rows = slices.Clone(t.Rows)
	for i, row := range t.Rows {
		t.Rows[i] = slices.Clone(row)
		for j := range row {
			t.Rows[i][j].Interval = ""
		}
	}
	return t
}

// A Cell is a value, with its interval and a remark in small print.
type Cell struct {
	Text, Interval, Remark string
	Best                   bool // set in bold
}

// SmallPrint returns the interval and the remark.
func (c Cell) SmallPrint() string { return strings.TrimSpace(c.Interval + " " + c.Remark) }
