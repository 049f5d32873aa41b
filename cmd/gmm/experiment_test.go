package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/experiments/studies"
)

func TestExperimentTemplateAndShardsGiveTheSameReport(t *testing.T) {
	t.Chdir(t.TempDir())
	assert.Equal(t, filepath.Join("whole", "report.html")+"\n", succeed(t, "experiment", "kmeans", "-o", "whole").stdout)

	spec := tempFile(t, "mine.toml", succeed(t, "experiment", "kmeans", "--template").stdout)
	assert.Empty(t, succeed(t, "experiment", spec, "-o", "a", "--shard", "1/2").stdout)
	succeed(t, "experiment", spec, "-o", "b", "--shard", "2/2", "--threads", "1")
	assert.Contains(t, succeed(t, "experiment", spec, "-o", "merged", "--merge", "a,b").stderr, " 0 fitted now")
	for _, name := range []string{"results.csv", "report.html", "manifest.json"} {
		assert.True(t, contentOf(t, "whole/"+name) == contentOf(t, "merged/"+name), name)
	}
}

func TestExperimentRefusals(t *testing.T) {
	misspelt := tempFile(t, "bad.toml", "[[experiment]]\nsedes = 3\n")
	dir := filepath.Join(t.TempDir(), "report")
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"-o", dir}, exitUsage, "NAME or all or SPEC.toml is missing"},
		{[]string{"starts"}, exitUsage, "-o DIR"},
		{[]string{"prunning", "-o", dir}, exitUsage, `unknown study "prunning"`},
		{[]string{"all", "--template"}, exitUsage, "one study"},
		{[]string{"starts", "--template", "-o", dir}, exitUsage, "template"},
		{[]string{"starts", "-o", dir, "--shard", "0/2"}, exitUsage, "from 1 to N"},
		{[]string{"starts", "-o", dir, "--shard", "3/2"}, exitUsage, "from 1 to N"},
		{[]string{"starts", "-o", dir, "--shard", "1/2", "--merge", "x"}, exitUsage, "merge"},
		{[]string{"absent.toml", "-o", dir}, exitFailure, "absent.toml"},
		{[]string{misspelt, "-o", dir}, exitFailure, "sedes"},
		{[]string{"starts", "-o", dir, "--merge", t.TempDir()}, exitFailure, "holds no cells"},
		{[]string{"starts", "-o", filepath.Dir(misspelt)}, exitFailure, "holds other files"},
	} {
		got := invoke(t, "", append([]string{"experiment"}, c.args...)...)
		assert.Equal(t, c.status, got.status, c.args)
		assert.Contains(t, got.stderr, c.want)
		assert.Empty(t, got.stdout)
		assert.NoDirExists(t, dir)
	}
}

func TestExperimentHelpListsEveryStudy(t *testing.T) {
	help := succeed(t, "experiment", "--help").stdout
	for _, name := range studies.Names() {
		assert.Contains(t, help, "\n  "+name+" ")
	}
}

// specsIn returns the TOML blocks of a page of the docs.
func specsIn(t *testing.T, page string) (specs []string) {
	for _, b := range blocksOf(t, "../../docs/"+page) {
		if b.language == "toml" {
			specs = append(specs, b.text)
		}
	}
	require.NotEmpty(t, specs)
	return specs
}

func TestExperimentSpecsInTheDocs(t *testing.T) {
	for _, spec := range specsIn(t, "experiments.md") {
		_, err := experiments.Parse([]byte(spec))
		assert.NoError(t, err)
	}

	// The tutorial's blocks make one file. Two seeds are enough to see it run.
	spec := regexp.MustCompile(`seeds = \d\d+`).ReplaceAllString(strings.Join(specsIn(t, "tutorial.md"), "\n"), "seeds = 2")
	data := tempFile(t, "flowers.csv", contentOf(t, irisCSV))
	t.Chdir(filepath.Dir(data))
	require.NoError(t, os.WriteFile("flowers.toml", []byte(spec), 0o600))
	assert.Contains(t, succeed(t, "experiment", "flowers.toml", "-o", "report").stderr, "in 0 the fit failed")
	assert.NotRegexp(t, "No figure|Not drawn|No cell has", contentOf(t, "report/report.md"))
}

func TestAnExperimentWithoutAResultFails(t *testing.T) {
	const experiment = "[[experiment]]\nseeds = 1\nmetrics = ['ari']\ndata = [{ generator = 'iris' }]\n"
	spec := tempFile(t, "spec.toml", experiment+"methods = [{ method = 'kmeans', k = 2 }]\n"+experiment+"methods = [{ method = 'vb', dof = 0.5 }]\n")
	dir := t.TempDir()
	got := invoke(t, "", "experiment", spec, "-o", dir)
	assert.Equal(t, exitFailure, got.status)
	assert.Contains(t, got.stderr, "every cell of experiment 2 failed")
	assert.FileExists(t, filepath.Join(dir, "report.html"))
}
