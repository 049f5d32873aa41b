package experiments_test

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/fit"
)

const valid = `name = "s"
[[experiment]]
seeds = 2
metrics = ["ari", "clusters"]
data = [{ generator = "gaussians", rows = 50 }]
methods = [{ method = "mle", k = 2 }]
views = [{ kind = "summary" }]
`

// mistakes each replace some text of the valid spec.
var mistakes = []struct{ old, new, want string }{
	{"name", "naem", `line 1: unknown key "naem"`},
	{"seeds", "seds", `line 3: unknown key "experiment.seds"`},
	{"kind", "knid", "knid"},
	{"name", "Name", `line 1: unknown key "Name"`},
	{"[[experiment]]", "[[Experiment]]", `line 2: unknown key "Experiment"`},
	{"seeds = 2", "seeds = 2\nSEEDS = 3", `line 4: unknown key "experiment.SEEDS"`},
	{"kind", "Kind", `line 7: unknown key "experiment.views.Kind"`},
	{`name = "s"`, manyKeys(100_000, "\n"), `line 1: unknown key "k0"`},
	{"k = 2", manyKeys(100_000, ",") + "k = 2", "line 6: the spec is past the limit of 1000 different keys"},
	{"rows", "row", `unknown key "row"`},
	{"rows", "Rows", `unknown key "Rows"`},
	{"generator", "generater", `unknown key "generater"`},
	{"k = 2", "kk = 2", `unknown key "kk"`},
	{"k = 2", "grid.kk = [2]", `unknown key "kk"`},
	{`"ari"`, `"arri"`, `unknown metric "arri"`},
	{`"mle"`, `"ml"`, `unknown method "ml"`},
	{`"mle"`, `"ml", start = "rows"`, `unknown method "ml"`},
	{`"gaussians"`, `"gauss"`, `unknown generator "gauss"`},
	{`"summary"`, `"pie"`, `unknown kind "pie"`},
	{"seeds = 2", `seeds = "2"`, "line 3"},
	{"seeds = 2", "seeds = ", "line 3"},
	{`["ari", "clusters"]`, `"ari"`, "line 4: toml: cannot decode TOML string into experiment.metrics; a spec has the form"},
	{`{ method = "mle", k = 2 }`, `"mle"`, "line 6: toml: cannot decode TOML string into experiment.methods; a spec has the form"},
	{"k = 2", "burn_in = 0", "does not apply to the method mle"},
	{"seeds = 2", "seeds = 0", "must be positive"},
	{"seeds = 2", "seeds = -1", "must be positive"},
	{"seeds = 2", "seeds = 1_000_001", "past the limit of 1000000"},
	{"seeds = 2", "seeds = 9223372036854775807", "past the limit"},
	{"k = 2", "grid = {" + strings.TrimSuffix(manyAxes(70), ",") + "}", "past the limit"},
	{"k = 2", "k = 2.5", "k is 2.5, but must be a whole number"},
	{"k = 2", "k = [1, 2]", "must be a whole number"},
	{"k = 2", "k = 0", "k is 0, but must be positive"},
	{"k = 2", "k = 999_999_999", "past the limit"},
	{"k = 2", "ridge = nan", "ridge cannot be recorded"},
	{"k = 2", "ridge = -1", "must be 0 or more"},
	{"k = 2", "grid.k = 2", "grid.k must be a list"},
	{"k = 2", "grid.k = []", "no values for k"},
	{"k = 2", "grid.k = [2, 2.0]", "k = 2 twice"},
	{"k = 2", "k = 2, grid.k = [3]", "both fixed and in the grid"},
	{"k = 2", "concentration = 1", "does not apply to the method mle"},
	{"k = 2", "textbook = true", "need k"},
	{"k = 2", `without = ["rounding"]`, "no feature rounding"},
	{"k = 2", `with = ["floor"]`, "textbook = true"},
	{"k = 2", `start = "middle"`, `unknown start "middle"`},
	{"k = 2", `select = "best"`, `unknown criterion "best"`},
	{"k = 2", `select = "elbo"`, "elbo"},
	{"k = 2", "folds = 3", "folds needs"},
	{"k = 2", "focus = 1", "must be a bool"},
	{"k = 2 }", `k = 2 }, { method = "mle" }`, `more than one method is named "mle"`},
	{"rows = 50", "holdout = 1", "below 1"},
	{`"s"`, `"../s"`, "letters, digits"},
	{`"ari"`, `"baseline_ari"`, "needs a baseline"},
	{"seeds = 2", `baseline = "other"`, `unknown baseline "other"`},
	{`kind = "summary"`, `x = "k"`, `unknown grid parameter "k"`},
	{`kind = "summary"`, `methods = ["vb"]`, `unknown method "vb"`},
	{`kind = "summary"`, `seeds = 2`, "does not apply"},
	{`"summary"`, `"spread"`, "clusters has none"},
	{`["ari", "clusters"]`, "[]", "no metrics"},
	{valid, "", "no experiment"},
	{valid, strings.Repeat("#", experiments.MaxSpecBytes+1), "past the limit"},
	{"k = 2", "k = " + strings.Repeat("[", 400_000), "line 6"},
}

func manyKeys(n int, separator string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "k%d=1%s", i, separator)
	}
	return text.String()
}

func manyAxes(n int) (text string) {
	for i := range n {
		text += strings.Repeat("a", i+1) + " = [1, 2],"
	}
	return text
}

func TestAMistakeIsNamed(t *testing.T) {
	parse(t, valid)
	for _, m := range mistakes {
		_, err := experiments.Parse([]byte(strings.Replace(valid, m.old, m.new, 1)))
		assert.ErrorContains(t, err, m.want, "%.60s", m.new)
	}
}

func TestTOMLAndGoMeanTheSame(t *testing.T) {
	inGo := experiments.Study{Name: "s", Experiments: []experiments.Experiment{{
		Seeds: 2, Metrics: experiments.Metrics("ari", "clusters"),
		Data:    []experiments.Data{{Params: experiments.Params{"generator": "gaussians", "rows": 50}}},
		Methods: []experiments.Method{{Params: experiments.Params{"method": "mle", "k": 2}}},
	}}}
	a, b := t.TempDir(), t.TempDir()
	run(t, a, nil, inGo)
	run(t, b, nil, parse(t, valid))
	requireSameFiles(t, contents(t, a), contents(t, b))
	assert.Empty(t, inGo.Experiments[0].Methods[0].Name, "the caller's study is not altered")
}

func TestASpecMayBeginWithAByteOrderMark(t *testing.T) {
	assert.Equal(t, parse(t, valid), parse(t, "\ufeff"+strings.ReplaceAll(valid, "\n", "\r\n")))
}

func TestNoBurnInAndNoHoldoutCanBeAskedFor(t *testing.T) {
	cells := run(t, t.TempDir(), nil, parse(t, `
[[experiment]]
seeds = 1
metrics = ["iterations", "held_out"]
data = [{ generator = "iris", holdout = 0 }]
methods = [{ method = "gibbs", sweeps = 20, burn_in = 0 }]`)).Cells
	assert.InDelta(t, 20, cells[0].Values["iterations"], 0)
	assert.True(t, math.IsNaN(cells[0].Values["held_out"]))
}

func FuzzParse(f *testing.F) {
	f.Add(everyView)
	for _, m := range mistakes {
		if len(m.new) < 100 {
			f.Add(strings.Replace(valid, m.old, m.new, 1))
		}
	}
	builtIn, err := filepath.Glob("studies/*.toml")
	require.NoError(f, err)
	for _, path := range builtIn {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		study, err := experiments.Parse([]byte(text))
		if err != nil {
			require.NotEmpty(t, err.Error())
			return
		}
		require.NotEmpty(t, study.Experiments)
		for _, e := range study.Experiments {
			require.True(t, len(e.Data) > 0 && len(e.Methods) > 0 && len(e.Metrics) > 0 && e.Seeds <= experiments.MaxCells)
		}
	})
}

func TestAFileIsReadAndRefusedInTheSpecsTerms(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "rows.csv", "gr\xf6\xdfe,y\n1.5,2\n-99,1.5\n8,9.5\n")
	read := func(keys string) (sample *experiments.Sample, err error) {
		study := parse(t, "[[experiment]]\nseeds = 1\nmetrics = ['ari']\nmethods = [{}]\ndata = [{ file = 'rows.csv'"+keys+" }]")
		study.Dir, study.Experiments[0].Methods[0].Fit = dir, func(_ context.Context, task *experiments.Task) (fit.Result, error) {
			sample = task.Sample
			return make(experiments.Partition, 3), nil
		}
		_, err = experiments.Run(t.Context(), t.TempDir(), &experiments.Settings{Shard: 1, Shards: 1}, study)
		return sample, err
	}
	_, err := read("")
	assert.ErrorContains(t, err, "encoding")
	assert.NotContains(t, err.Error(), "Options.")
	sample, err := read(", encoding = 'windows-1252', missing = ['-99']")
	require.NoError(t, err)
	assert.Equal(t, []string{"größe", "y"}, sample.Columns)
	assert.True(t, math.IsNaN(sample.X.At(1, 0)))
}

func TestALargeGridIsCheckedWithoutBeingLaidOut(t *testing.T) {
	var values string
	for i := range 300 {
		values += fmt.Sprint(i+1, ",")
	}
	spec := strings.Replace(valid, "k = 2", "grid.k = ["+values+"], grid.max_iter = ["+values+"]", 1)
	assert.Less(t, testing.AllocsPerRun(1, func() { parse(t, spec) }), 20.0*300*300)
	_, err := experiments.Parse([]byte(strings.Replace(spec, "300,]", "-1]", 1)))
	assert.ErrorContains(t, err, "-1")
}
