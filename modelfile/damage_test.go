package modelfile

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/rows"
)

// changed returns the document with the value at a dotted path replaced, or at "" removed.
func changed(t *testing.T, document []byte, path, value string) []byte {
	var values map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(document, &values))
	switch key, rest, nested := strings.Cut(path, "."); {
	case nested:
		values[key] = changed(t, values[key], rest, value)
	case value == "":
		delete(values, key)
	default:
		values[key] = json.RawMessage(value)
	}
	text, err := json.Marshal(values)
	require.NoError(t, err)
	return text
}

// pathsOf returns the dotted path of every value in a document.
func pathsOf(document []byte) (paths []string) {
	var values map[string]json.RawMessage
	if json.Unmarshal(document, &values) != nil {
		return nil
	}
	for key, value := range values {
		paths = append(paths, key)
		for _, inner := range pathsOf(value) {
			paths = append(paths, key+"."+inner)
		}
	}
	return paths
}

func TestDamageToAnyKeyIsAnErrorThatNamesIt(t *testing.T) {
	optional := []string{"format", "method", "columns", "rounding", "noise", "total_weight", "online"}
	for _, name := range goldenNames {
		text := golden(t, name)
		for _, path := range pathsOf(text) {
			for _, value := range []string{"", "null", "[[[[1]]]]", "[null, null]", "1e999"} {
				if value == "" && slices.Contains(optional, path) {
					continue
				}
				_, err := Read(bytes.NewReader(changed(t, text, path, value)))
				assert.ErrorContains(t, err, `"`+path+`"`, "%s with %s = %s", name, path, value)
			}
		}
	}
}

func TestValuesThatCannotBe(t *testing.T) {
	for _, c := range []struct{ file, path, value, want string }{
		{"mle", "format", "3", "reads only formats 1 and 2"},
		{"mle", "covariance", `"round"`, "round"},
		{"mle", "covariance", `"diag"`, `"covariances" is 2 × 2 × 2, but must be 2 × 2`},
		{"mle", "columns", `["a"]`, "has 1 names"},
		{"mle", "columns", `["a", "a"]`, "must differ"},
		{"mle", "weights", "[0.5, 0.1]", "sum"},
		{"mle", "weights", "[1]", `"weights" is a list of 1, but must be a list of 2`},
		{"mle", "means", "[[1, 2], [3]]", "unequal length"},
		{"mle", "means", "[[1, 2], 3]", "unequal length"},
		{"mle", "means", "[1, [2, 3]]", "unequal length"},
		{"mle", "means", "[[], []]", "K × d"},
		{"mle", "means", `[[1, "2"], [3, 4]]`, "holds text"},
		{"mle", "means", "[" + strings.Repeat("[0],", rows.MaxComponents) + "[0]]", "past the limit"},
		{"mle", "means", "[[" + strings.Repeat("0,", rows.MaxColumns) + "0]]", "past the limit"},
		{"mle", "covariances", "[[[1, 2], [2, 1]], [[1, 0], [0, 1]]]", "component 0 is not positive definite"},
		{"mle", "covariances", "[[[1, 0], [0, 1]], [[1, 0.5], [0, 1]]]", "component 1 is not symmetric"},
		{"mle", "noise", "", "sum"},
		{"mle", "collapsed", "[2]", "from 0 to 1"},
		{"mle", "iterations", "9999", "the trace has"},
		{"mle", "moves", `[{"iteration": 9999, "kind": "split", "components": 2}]`, "outside the trace"},
		{"mle", "diagnostics", `[{"text": "x", "columns": [2]}]`, "the model lacks"},
		{"vb", "method", `"mle"`, "there is a posterior"},
		{"vb", "means", "[[4, 80], [2, 54], [3, 60]]", "does not agree"},
		{"vb", "posterior.order", "[0, 0, 1]", "each of its components once"},
		{"vb", "posterior.order", "[]", "each of the 3 components once"},
		{"vb", "posterior.dof", "[0.5, 100, 100]", "dof is 0.5"},
		{"vb", "posterior.mean_precision", "[0, 1, 1]", "must be positive"},
		{"vb", "posterior.unused_weight", "0.5", "sum"},
		{"vb", "prior.scale", "[[1, 2], [2, 1]]", "not positive definite"},
		{"vb", "weight_prior.kind", `"other"`, "must be dirichlet"},
		{"gibbs", "posterior.cluster_counts", "[]", "sum to 1"},
		{"gibbs", "chain.burn_in", "9999", "after the burn-in"},
	} {
		_, err := Read(bytes.NewReader(changed(t, golden(t, c.file), c.path, c.value)))
		assert.ErrorContains(t, err, c.want, "%s with %s = %.40s", c.file, c.path, c.value)
	}
}

func TestFilesThatAreNotModels(t *testing.T) {
	for text, want := range map[string]string{
		"":                   "is empty",
		"a,b\n1,2\n":         "not a JSON object",
		"3.6,79\n":           "not a JSON object",
		"\x93NUMPY":          "not a JSON object",
		"[" + minimal + "]":  "not a JSON object",
		"{}":                 `"covariance" is missing`,
		minimal + minimal:    "more after",
		`{"weights": [NaN]}`: `not valid JSON in "weights"`,
	} {
		_, err := Read(strings.NewReader(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	text := bytes.TrimSpace(golden(t, "dpmm"))
	for n := 1; n < len(text); n++ {
		_, err := Read(bytes.NewReader(text[:n]))
		require.ErrorContains(t, err, "cut short", "after %d bytes", n)
	}
}

// FuzzRead checks that whatever is accepted can be used, and saved in a form that stays the same.
func FuzzRead(f *testing.F) {
	f.Add([]byte(minimal))
	f.Add([]byte(`{"scale": [[2, 0], [0, 1]], "dof": 3, "mean": [0, 1]}`))
	for _, name := range goldenNames {
		f.Add(golden(f, name))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		_, _ = ReadPrior(bytes.NewReader(text), 2)
		m, err := Read(bytes.NewReader(text))
		if err != nil {
			return
		}
		m.Density().LogProb(make([]float64, m.Density().Dim()))
		saved := encoded(t, m)
		again, err := Read(bytes.NewReader(saved))
		require.NoError(t, err)
		require.Equal(t, string(saved), string(encoded(t, again)))
	})
}
