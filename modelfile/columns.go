package modelfile

import (
	"fmt"
	"strings"

	"github.com/gmm/gmm/internal/english"
)

// validNames returns the names as JSON can hold them, or nil if there are none.
func validNames(names []string) (valid []string) {
	for _, name := range names {
		valid = append(valid, strings.ToValidUTF8(name, "\ufffd"))
	}
	return valid
}

// decodeColumns returns the names of the d columns, or nil if the file has none.
func decodeColumns(o object, d int) []string {
	if !o.has("columns") {
		return nil
	}
	names := get[[]string](o, "columns", "a list of names")
	if err := checkColumns(names, d); err != nil {
		o.failf("columns", "%w", err)
	}
	return names
}

func encodeMissing(codes []string) fields {
	if len(codes) == 0 {
		return nil
	}
	return fields{{"missing", validNames(codes)}}
}

func decodeMissing(o object) []string {
	if !o.has("missing") {
		return nil
	}
	return get[[]string](o, "missing", "a list of codes, each in quotes")
}

func checkColumns(names []string, d int) error { return checkNames(names, d, "column") }

func checkNames(names []string, d int, noun string) error {
	if len(names) != d {
		return fmt.Errorf("has %d names, but the model has %s", len(names), english.Count(d, noun))
	}
	seen := make(map[string]bool, d)
	for _, name := range names {
		if name == "" || seen[name] {
			return fmt.Errorf("has the name %.60q, but names must differ and not be empty", name)
		}
		seen[name] = true
	}
	return nil
}
