// Package summary gives what the command prints: a model, a sweep, a test and so on. Each
// summary is text for a reader, and the same figures as a table for CSV or JSON.
//
//	fmt.Print(summary.Model(&modelfile.Model{Result: result, Columns: names}))
package summary

import (
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/gmm/gmm/dataset"
)

// A Summary is a result put in words, with its figures at full precision.
type Summary struct {
	Text string

	Header []string
	Rows   [][]any // each cell is a string, an int, a float64, or nil where there is no value
}

// String returns the text.
func (s Summary) String() string { return s.Text }

func (s *Summary) printf(format string, args ...any) { s.Text += fmt.Sprintf(format, args...) }

// add appends a row. A number that is not finite is no value.
func (s *Summary) add(cells ...any) {
	for j, cell := range cells {
		if x, ok := cell.(float64); ok && (math.IsNaN(x) || math.IsInf(x, 0)) {
			cells[j] = nil
		}
	}
	s.Rows = append(s.Rows, cells)
}

// WriteCSV writes the figures. A cell with no value is empty.
func (s Summary) WriteCSV(w io.Writer) error {
	out := dataset.NewWriter(w)
	out.Header(s.Header...)
	for _, row := range s.Rows {
		for _, cell := range row {
			switch value := cell.(type) {
			case int:
				out.Int(value)
			case float64:
				out.Float(value)
			default:
				text, _ := value.(string)
				out.Text(text)
			}
		}
		out.EndRow()
	}
	return out.Flush()
}

// MarshalJSON returns the figures as a list with an object for each row. No value is null.
func (s Summary) MarshalJSON() ([]byte, error) {
	objects := make([]map[string]any, len(s.Rows))
	for i, row := range s.Rows {
		objects[i] = map[string]any{}
		for j, cell := range row {
			objects[i][s.Header[j]] = cell
		}
	}
	return json.Marshal(objects)
}
