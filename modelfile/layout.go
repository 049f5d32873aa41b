package modelfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// fields are a JSON object that is to be written: a key to a line, and a row of a matrix
// to a line, which encoding/json cannot do.
type fields []field

// A field's value is fields, an array, lines, or anything that encoding/json takes.
type field struct {
	key   string
	value any
}

// when returns a field if the condition holds, and otherwise one that is not written.
func when(condition bool, key string, value any) field {
	if !condition {
		return field{}
	}
	return field{key, value}
}

// lines are a list with an item to a line.
type lines []any

const indentStep = "  "

func (f fields) marshal() []byte {
	var text bytes.Buffer
	writeValue(&text, "", "", f)
	return text.Bytes()
}

// writeValue writes the value at a path, such as `"prior": "mean": `.
func writeValue(text *bytes.Buffer, path, indent string, value any) {
	var err error
	switch v := value.(type) {
	case fields:
		v = slices.DeleteFunc(slices.Clone(v), func(f field) bool { return f.value == nil })
		writeBlock(text, indent, "{}", len(v), func(i int, indent string) {
			key := fmt.Sprintf("%q: ", v[i].key)
			text.WriteString(key)
			writeValue(text, path+key, indent, v[i].value)
		})
	case lines:
		writeBlock(text, indent, "[]", len(v), func(i int, indent string) { writeValue(text, path, indent, v[i]) })
	case array:
		if len(v.values) != size(v.shape) {
			err = fmt.Errorf("%d numbers cannot be %s", len(v.values), describeShape(v.shape))
		} else {
			writeValue(text, path, indent, v.nested())
		}
	case []float64:
		err = writeRow(text, v)
	case []int:
		err = writeRow(text, v)
	default:
		encoder := json.NewEncoder(text)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(value)
		text.Truncate(text.Len() - len("\n"))
	}
	if err != nil {
		failf("%s%w", path, err)
	}
}

// nested returns an array as its one row, or else as a line for each item.
func (a array) nested() any {
	if len(a.shape) == 1 {
		return a.values
	}
	items, each := make(lines, a.shape[0]), size(a.shape[1:])
	for i := range items {
		items[i] = array{a.shape[1:], a.values[i*each:][:each]}
	}
	return items
}

// writeRow writes the shortest numbers that read back as the values.
func writeRow[T int | float64](text *bytes.Buffer, values []T) error {
	row, err := json.Marshal(append([]T{}, values...)) // nil would be null
	text.Write(bytes.ReplaceAll(row, []byte(","), []byte(", ")))
	return err
}

// writeBlock writes n items between brackets, each on a line of its own.
func writeBlock(text *bytes.Buffer, indent, brackets string, n int, item func(i int, indent string)) {
	text.WriteByte(brackets[0])
	for i := range n {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString("\n" + indent + indentStep)
		item(i, indent+indentStep)
	}
	if n > 0 {
		text.WriteString("\n" + indent)
	}
	text.WriteByte(brackets[1])
}
