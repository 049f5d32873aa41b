package modelfile

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/gmm/gmm/fit/option"
)

// encodeSettings lays out the settings of a fit, with numbers and switches as JSON's own.
func encodeSettings(values option.Values) field {
	encoded := fields{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		var value any = values[key]
		if text := []byte(values[key]); isBare(text) {
			value = json.RawMessage(text)
		}
		encoded = append(encoded, field{key, value})
	}
	return when(values != nil, "settings", encoded)
}

// isBare reports whether the text is a number, true or false.
func isBare(text []byte) bool {
	return json.Valid(text) && !strings.ContainsAny(string(text), "\"[{n \t\r\n")
}

func decodeSettings(document object) option.Values {
	if !document.has("settings") {
		return nil
	}
	o, values := document.object("settings"), option.Values{}
	for key, text := range o.values {
		if values[key] = string(text); !isBare(text) {
			values[key] = get[string](o, key, "a number, text, true or false")
		}
	}
	return values
}
