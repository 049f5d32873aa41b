// Package document writes a report as Markdown and HTML, and its tables as LaTeX. Every
// string in a Document is plain text, and stays text in each of them.
package document

import "strings"

// A Document is a whole report.
type Document struct {
	Title    string
	Lead     []string // paragraphs under the title
	Chapters []Chapter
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

// A Cell is a value, and a remark in small print such as its interval.
type Cell struct {
	Text, Remark string
	Best         bool // set in bold
}
