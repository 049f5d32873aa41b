package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/dpmm/gibbs"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/priors"
	"github.com/gmm/gmm/vb"
)

const faithfulStart = `{"covariance": "diag", "columns": ["eruptions", "waiting"],
	"weights": [0.3, 0.7], "means": [[2, 55], [4.5, 80]], "covariances": [[0.1, 30], [0.2, 40]]}`

func TestFitAtDefaults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.json")
	got := succeed(t, "fit", faithfulCSV, "-o", path)
	assert.Empty(t, got.stderr)
	assert.Contains(t, got.stdout, "(auto): 2 components, full covariance\n272 rows, 2 columns; converged")
	assert.Regexp(t, `(?m)^0 +0\.64\d\d +175\.\d +4\.2\d\d ± 0\.4\d\d +(79|80)\.\d\d ± \d\.\d\d$`, got.stdout)
	assert.Equal(t, got.stdout, succeed(t, "show", path).stdout)

	piped := invoke(t, contentOf(t, faithfulCSV), "fit", "-", "-o", "-", "--threads", "1")
	assert.Equal(t, contentOf(t, path), piped.stdout)
	var keys map[string]any
	require.NoError(t, json.Unmarshal([]byte(piped.stdout), &keys))
	for _, key := range strings.Fields("format method covariance columns weights means covariances log_likelihood elbo trace iterations converged warnings prior posterior") {
		assert.NotNil(t, keys[key], key)
	}
}

func TestToleranceOfZeroRunsEveryIteration(t *testing.T) {
	start := tempFile(t, "start.json", faithfulStart)
	model, _ := fitted(t, faithfulCSV, "--method", "mle", "--textbook", "--start", start, "--covariance", "full", "--max-iter", "60", "--tol", "0")
	outcome := model.Common()
	assert.Len(t, outcome.Trace, 60)
	assert.InDelta(t, -1130.264, outcome.LogLikelihood, 1e-3)
	assert.Less(t, outcome.Mixture.Weights()[0], 0.5, "the textbook does not reorder")
}

func TestStartIsMatchedByName(t *testing.T) {
	start := tempFile(t, "start.json", faithfulStart)
	swapped := tempFile(t, "swapped.json", `{"covariance": "diag", "columns": ["waiting", "eruptions"],
		"weights": [0.3, 0.7], "means": [[55, 2], [80, 4.5]], "covariances": [[30, 0.1], [40, 0.2]]}`)
	unnamed := tempFile(t, "unnamed.json", strings.Replace(faithfulStart, `"columns": ["eruptions", "waiting"],`, "", 1))
	once := []string{faithfulCSV, "--method", "mle", "--textbook", "--max-iter", "1", "--start"}
	want, _ := fitted(t, append(once, start)...)
	for _, path := range []string{swapped, unnamed} {
		got, _ := fitted(t, append(once, path)...)
		assertSameParameters(t, want, got, 0)
	}
	refuse(t, exitFailure, "the model has 2 columns", "fit", irisCSV, "--start", start)
	refuse(t, exitFailure, `no column "sepal_length"`, "fit", irisCSV, "--columns", "1,2", "--start", start)
	refuse(t, exitFailure, "the start has 2 components", "fit", faithfulCSV, "--method", "mle", "-k", "3", "--start", start)
}

func TestGivenPriorIsKept(t *testing.T) {
	prior := tempFile(t, "prior.json", `{"mean": [3, 70], "dof": 7, "scale": [0.5, 100]}`)
	model, _ := fitted(t, faithfulCSV, "--prior", prior, "--concentration", "0.25", "--without", "learned-prior,rounding")
	r := model.Result.(*vb.Result)
	assert.Equal(t, priors.Spec{Concentration: 0.25, Mean: []float64{3, 70}, MeanPrecision: 1, Dof: 7, Scale: []float64{0.5, 0, 0, 100}}, r.Prior)
	assert.Nil(t, r.Rounding)

	model, _ = fitted(t, faithfulCSV, "--method", "dpmm", "--concentration-prior", "2,3")
	assert.Equal(t, priors.StickBreaking{ConcentrationPrior: &priors.Gamma{Shape: 2, Rate: 3}}, model.Result.(*vb.Result).Weights)

	refuse(t, exitFailure, `"dof" is 0`, "fit", faithfulCSV, "--prior", tempFile(t, "p.json", `{"dof": 0}`))
	refuse(t, exitUsage, "set both", "fit", faithfulCSV, "--concentration", "1", "--prior", tempFile(t, "p.json", `{"concentration": 2}`))
}

func TestFixedParameters(t *testing.T) {
	model, _ := fitted(t, faithfulCSV, "--method", "mle", "-k", "2", "--fix", "mean:1=2,55", "--fix", "weight:0=0.5", "--fix", "covariance:1=0.1,30")
	weights, means, covariances := model.Common().Mixture.Parameters()
	assert.Equal(t, []any{[]float64{0.5, 0.5}, []float64{2, 55}, []float64{0.1, 0, 0, 30}}, []any{weights, means[1], covariances[1]})

	model, _ = fitted(t, faithfulCSV, "--method", "mle", "--covariance", "diag", "--start", tempFile(t, "s.json", faithfulStart), "--fix", "means,covariances")
	weights, means, covariances = model.Common().Mixture.Parameters()
	assert.Equal(t, [][]float64{{2, 55}, {4.5, 80}, {0.1, 30}, {0.2, 40}}, append(means, covariances...))
	assert.InDelta(t, 0.356, weights[0], 0.005)
	assert.Equal(t, 1, model.Result.(*mle.Result).Parameters)
}

func TestColumnsOfClasses(t *testing.T) {
	var text strings.Builder
	text.WriteString("v,truth,named,numbered\n")
	for i := range 60 {
		class, named, numbered := i%3/2, "", "-1"
		if i < 3 {
			named, numbered = []string{"zebra", "ant"}[class], []string{"1", "0"}[class]
		}
		fmt.Fprintf(&text, "%g,%d,%s,%s\n", float64(40*class)+float64(i*7%11)/3, class, named, numbered)
	}
	data := tempFile(t, "partly.csv", text.String())
	for column, other := range map[string]string{"named": "numbered", "numbered": "named"} {
		model, path := fitted(t, data, "--method", "mle", "--known", column, "--label", "truth", "--ignore", other)
		assert.Equal(t, []string{"v"}, model.Columns)
		assert.InDeltaSlice(t, []float64{1. / 3, 2. / 3}, model.Common().Mixture.Weights(), 1e-9, "the lighter one stays first: %s", path)
	}
	got := succeed(t, "fit", data, "--method", "mle", "--textbook", "--columns", "v", "--start-labels", "truth", "--label", "truth")
	assert.Contains(t, got.stdout, "ARI 1.0000")
	refuse(t, exitFailure, "row 4 has no class", "fit", data, "--columns", "v", "--start-labels", "named")
	refuse(t, exitFailure, "2 classes", "fit", data, "--columns", "v", "--method", "mle", "-k", "1", "--known", "named")
}

func TestStreamingAndSeveralFilesGiveTheSameFit(t *testing.T) {
	header, body, _ := strings.Cut(contentOf(t, irisCSV), "\n")
	half := strings.Index(body, "\n7,") + 1
	first, second := tempFile(t, "a.csv", header+"\n"+body[:half]), tempFile(t, "b.csv", header+"\n"+body[half:])
	flags := []string{"--method", "mle", "-k", "3", "--label", "species", "--weights", "petal_width"}
	want := succeed(t, append([]string{"fit", irisCSV}, flags...)...)
	assert.Contains(t, want.stdout, "Rows of total weight 179.9, 3 columns")
	assert.Regexp(t, `setosa +0 +0 +12\.3`, want.stdout)
	assert.Equal(t, want, succeed(t, append([]string{"fit", first, second}, flags...)...))
	assert.Equal(t, want, succeed(t, append([]string{"fit", first, second, "--stream"}, flags...)...))

	long := blobsFile(t, 3*batchRows(2)/2, 2, 3)
	assert.Regexp(t, `(?s)ARI 1\.0000.*c2[ 0]+16384`, succeed(t, "fit", long, "--stream", "--label", "class", "--method", "kmeans", "-k", "3").stdout)
}

func TestElbow(t *testing.T) {
	curve := filepath.Join(t.TempDir(), "elbow.svg")
	got := invoke(t, "v\n0\n2\n10\n12\n", "fit", "-", "--method", "kmeans", "-k", "3", "--elbow", "--elbow-figure", curve)
	assert.Regexp(t, `(?m)^1 +104 +0.0%\n2 +4 +96.2%\n3 +2 +98.1%$`, got.stdout, got.stderr)
	assert.Contains(t, contentOf(t, curve), "<svg")
}

func TestGibbsOptions(t *testing.T) {
	together := filepath.Join(t.TempDir(), "together.CSV")
	model, _ := fitted(t, blobsFile(t, 40, 2, 2), "--method", "gibbs", "--sweeps", "30", "--burn-in", "0", "--co-clustering", together)
	assert.Len(t, model.Common().Trace, 30)
	assert.Zero(t, model.Result.(*gibbs.Result).BurnIn)
	_, rows := numbersOf(t, contentOf(t, together)) // the first row is taken for a header
	require.Len(t, rows, 39)
	assert.Equal(t, []float64{1, 0}, []float64{rows[0][1], rows[0][39]})
}

func TestSummaryFitsThePage(t *testing.T) {
	for _, shape := range [][2]int{{1, 1}, {2, 60}, {13, 3}, {9, 12}, {100, 2}} {
		d, k := shape[0], shape[1]
		got := succeed(t, "fit", blobsFile(t, 10*k, d, k), "--method", "cem", "-k", fmt.Sprint(k), "--covariance", "EII", "--without", "moves,multi-start")
		lines := strings.Split(got.stdout, "\n")
		assert.Less(t, len(lines), 100)
		for _, line := range lines {
			assert.LessOrEqual(t, utf8.RuneCountInString(line), pageWidth, line)
		}
		assert.Equal(t, max(d, k) > 40, strings.Contains(got.stdout, "the model file has them all"), got.stdout)
	}
}

func TestWrongUsageOfFit(t *testing.T) {
	for flags, want := range map[string]string{
		"--method em":                               "unknown method",
		"--method=":                                 "--method is empty",
		"--columns=":                                "--columns is empty",
		"-k 2.5":                                    "whole number",
		"--covariance round":                        "round",
		"--covariance VEV":                          "not supported",
		"--method mle -k 2 --prior p.json":          "--prior does not apply to the method mle",
		"--method mle -k 2 --concentration 1":       "--concentration does not apply",
		"--concentration-prior 1,1":                 "--concentration-prior does not apply",
		"--method dpmm --concentration-prior 1":     "a shape and a rate",
		"--method dpmm --concentration-prior 1,NaN": "a shape and a rate",
		"--concentration 0":                         "must be positive",
		"--method gibbs -k 3":                       "-k does not apply",
		"--method gibbs --tol 0":                    "--tol does not apply",
		"--burn-in 0":                               "--burn-in does not apply",
		"--elbow":                                   "--elbow does not apply",
		"--method kmeans":                           "needs -k",
		"--method kmeans -k 2 --elbow-figure e.jpg": "e.jpg",
		"--textbook":                                "--textbook needs -k",
		"--without floor":                           "--without floor does not apply",
		"--without speed":                           "unknown feature",
		"-k 0":                                      "-k is 0, but must be positive",
		"-k 10001":                                  "limit of 10000",
		"-k 2 --start-components 3":                 "above -k",
		"--tol -1":                                  "0 or more",
		"--max-iter 0":                              "must be positive",
		"--threads -1":                              "0 or more",
		"--start-method best":                       "one of kmeans, random, ward",
		"--start s.json --start-method ward":        "not supported together",
		"--start s.json --restarts 3":               "--restarts needs random starts",
		"--method mle --known waiting --stream":     "not supported together",
		"--method mle -k 2 --fix means":             "needs --start",
		"--method mle -k 2 --fix mode=1":            "not weight, mean or covariance",
		"--method mle -k 2 --fix weight:2=0.1":      "from 0 to 1",
		"--method mle -k 2 --fix mean:0=1,oops":     "not a finite number",
		"--separator ab":                            "--separator",
		"--no-such-flag":                            "unknown flag",
	} {
		refuse(t, exitUsage, want, append([]string{"fit", faithfulCSV}, strings.Fields(flags)...)...)
	}
}

func TestErrorsAboutDataNameTheColumn(t *testing.T) {
	table := func(rows string) string { return tempFile(t, "data.csv", "age,size\n1,2\n3,5\n4,1\n"+rows) }
	refuse(t, exitFailure, `line 5 (row 4), column 2 ("size")`, "fit", table("6,big\n"))
	refuse(t, exitFailure, `line 5 (row 4), column 1 ("age")`, "fit", table("inf,1\n"))
	refuse(t, exitFailure, `"size"`, "fit", table("6,1e200\n"))
	refuse(t, exitFailure, "line 5", "fit", table("6,-1\n"), "--weights", "size")
	refuse(t, exitFailure, `column "size" has missing values`, "fit", table("6,\n"), "--method", "kmeans", "-k", "2")
	refuse(t, exitFailure, `column "age" has missing values`, "fit", table(",6\n"), "--method", "gibbs")
	refuse(t, exitFailure, `column "b" is constant`, "fit", tempFile(t, "c.csv", "a,b\n1,7\n2,7\n4,7\n"), "--textbook", "-k", "1")
	refuse(t, exitFailure, "more than the 3 rows", "fit", table(""), "--method", "mle", "-k", "4")
	refuse(t, exitFailure, "absent.csv", "fit", "absent.csv")
	assert.Contains(t, succeed(t, "fit", tempFile(t, "c.csv", "a,b\n1,7\n2,7\n4,7\n"), "-q").stderr, `warning: column "b": constant`)

}
