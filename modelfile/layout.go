package modelfile

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// fields are a JSON object that is to be written: a key to a line, and a row of a matrix
// to a line, which encoding/json cannot do.
type fields []field

// A field's value is fields, an array, lines, or anything that encoding/json takes.
type field struct {
	key   string
	value any
}

// lines are a list with an item to a line.
type lines []any

const indentStep = "  "

func (f fields) write(text *bytes.Buffer, indent string) error {
	return writeBlock(text, indent, "{}", len(f), func(i int, indent string) error {
		fmt.Fprintf(text, "%q: ", f[i].key)
		if err := writeValue(text, indent, f[i].value); err != nil {
			return fmt.Errorf("%q: %w", f[i].key, err)
		}
		return nil
	})
}

func writeValue(text *bytes.Buffer, indent string, value any) error {
	switch v := value.(type) {
	case fields:
		return v.write(text, indent)
	case lines:
		return writeBlock(text, indent, "[]", len(v), func(i int, indent string) error { return writeValue(text, indent, v[i]) })
	case array:
		return v.write(text, indent)
	case []float64:
		return writeRow(text, v)
	case []int:
		return writeRow(text, v)
	}
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text.Truncate(text.Len() - len("\n"))
	return nil
}

func (a array) write(text *bytes.Buffer, indent string) error {
	switch {
	case len(a.values) != size(a.shape):
		return fmt.Errorf("%d numbers cannot be %s", len(a.values), describeShape(a.shape))
	case len(a.shape) == 1:
		return writeRow(text, a.values)
	}
	each := size(a.shape[1:])
	return writeBlock(text, indent, "[]", a.shape[0], func(i int, indent string) error {
		return array{a.shape[1:], a.values[i*each:][:each]}.write(text, indent)
	})
}

// writeRow writes the shortest numbers that read back as the values.
func writeRow[T int | float64](text *bytes.Buffer, values []T) error {
	row, err := json.Marshal(append([]T{}, values...)) // nil would be null
	text.Write(bytes.ReplaceAll(row, []byte(","), []byte(", ")))
	return err
}

// writeBlock writes n items between brackets, each on a line of its own.
func writeBlock(text *bytes.Buffer, indent, brackets string, n int, item func(i int, indent string) error) error {
	text.WriteByte(brackets[0])
	for i := range n {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString("\n" + indent + indentStep)
		if err := item(i, indent+indentStep); err != nil {
			return err
		}
	}
	if n > 0 {
		text.WriteString("\n" + indent)
	}
	return text.WriteByte(brackets[1])
}
