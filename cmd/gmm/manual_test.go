package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
)

const manualPath = "../../docs/command.md"

// supportTable returns the manual's table of what is supported, by feature and then by method.
func supportTable(t *testing.T) map[string]map[string]bool {
	t.Helper()
	_, text, found := strings.Cut(contentOf(t, manualPath), "| | "+strings.Join(method.Names(), " | ")+" |\n")
	require.True(t, found, "the table has a column for each method")
	text, _, _ = strings.Cut(text, "\n\n")
	table := map[string]map[string]bool{}
	for _, line := range strings.Split(text, "\n")[1:] {
		cells := strings.Split(strings.Trim(line, "| "), " | ")
		table[cells[0]] = map[string]bool{}
		for i, name := range method.Names() {
			require.Contains(t, []string{"yes", "no"}, cells[i+1])
			table[cells[0]][name] = cells[i+1] == "yes"
		}
	}
	return table
}

// quickFit returns the arguments of a short fit by a method.
func quickFit(name string, args ...string) []string {
	if name == method.Gibbs {
		return append([]string{"fit", "--method", name, "--sweeps", "2"}, args...)
	}
	return append([]string{"fit", "--method", name, "-k", "2", "--max-iter", "3", "--restarts", "1"}, args...)
}

// assertSupport checks that a command either succeeded, or said that it is not supported.
func assertSupport(t *testing.T, supported bool, got invocation, what string) {
	t.Helper()
	assert.Equal(t, supported, got.status == exitSuccess, "%s: %s", what, got.stderr)
	if !supported {
		assert.Regexp(t, "not support|supported only", got.stderr, what)
	}
}

func TestTableOfWhatIsSupported(t *testing.T) {
	text := "a,b,gappy,whole,fraction,class\n"
	for i := range 24 {
		text += fmt.Sprintf("%g,%g,%s,%d,%g,%s\n", float64(i%2*20)+float64(i*7%13)/3, float64(i*5%11)/7,
			[]string{"", "0.5", "1.25", "3", "2.5"}[i%5], 1+i%3, 0.5+float64(i%3), []string{"p", "q", "", ""}[i%4])
	}
	data := tempFile(t, "data.csv", text)
	features := map[string][]string{
		"Whole weights":        {"--weights", "whole"},
		"Fractional weights":   {"--weights", "fraction"},
		"Missing values":       {"--columns", "gappy"},
		"A prior":              {"--prior", tempFile(t, "prior.json", `{"dof": 5}`)},
		"Noise":                {"--noise"},
		"Fixed parameters":     {"--fix", "mean:0=2,1"},
		"Partly labelled rows": {"--known", "class"},
		"Streaming":            {"--stream"},
	}
	const common, others = "Full, tied, diagonal and spherical", "The other ten structures"
	table := supportTable(t)
	require.Len(t, table, len(features)+4, "every row is checked: MPI under its build tag")
	for row, option := range map[string]method.Option{
		"A prior": method.Prior, "Noise": method.Noise, "Fixed parameters": method.Fixed, "Partly labelled rows": method.Labels,
		"Streaming": method.Stream, "MPI": method.Stream, "Online updates": method.Update,
	} {
		for name, supported := range table[row] {
			assert.Equal(t, method.Require(name, option) == nil, supported, "%s, by the record of %s", row, name)
		}
	}

	for _, name := range method.Names() {
		structures := [][]string{nil}
		for _, structure := range mixture.Structures() {
			row, flags := others, []string{"--covariance", string(structure)}
			if slices.Contains([]string{"VVV", "EEE", "VVI", "VII"}, structure.Code()) {
				row = common
			}
			assertSupport(t, table[row][name], invoke(t, "", quickFit(name, append(flags, data, "--columns", "a,b")...)...), name+" "+string(structure))
			if table[row][name] {
				structures = append(structures, flags)
			}
		}
		for _, structure := range structures {
			_, path := fitted(t, quickFit(name, append(structure, data, "--columns", "a,b")...)[1:]...)
			assertSupport(t, table["Online updates"][name], invoke(t, "", "update", path, data, "-o", path), fmt.Sprint("update ", name, structure))
		}
		for feature, flags := range features {
			for _, structure := range structures {
				args := quickFit(name, slices.Concat([]string{data, "--columns", "a,b"}, flags, structure)...)
				assertSupport(t, table[feature][name], invoke(t, "", args...), fmt.Sprint(feature, args))
			}
		}
	}
}

func TestManualNamesEveryCommandAndFlagOfFit(t *testing.T) {
	manual := contentOf(t, manualPath) + contentOf(t, "../../docs/data.md")
	c := newConsole(nil, io.Discard, io.Discard)
	for _, cmd := range newRootCommand(c).Commands() {
		assert.True(t, strings.Contains(manual, "`gmm "+cmd.Name()), cmd.Name())
	}
	newFitCommand(c).Flags().VisitAll(func(flag *pflag.Flag) {
		if _, stated := flag.Value.(*optionFlag); !stated { // a method's option is documented by its record, through the help
			assert.True(t, strings.Contains(manual, "`--"+flag.Name) || flag.Shorthand != "" && strings.Contains(manual, "`-"+flag.Shorthand), flag.Name)
		}
	})
}
