package studies_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/experiments/studies"
)

func TestEverySpecIsListed(t *testing.T) {
	files, err := filepath.Glob("*.toml")
	require.NoError(t, err)
	assert.Equal(t, strings.Join(slices.Sorted(slices.Values(studies.Names())), ".toml ")+".toml", strings.Join(files, " "))
	_, err = studies.Get("../studies")
	assert.ErrorContains(t, err, "unknown study")
}

// Each study runs on one seed, and with only the ends of its grids.
func TestTheStudiesRun(t *testing.T) {
	ends := func(grid experiments.Grid) {
		for key, values := range grid {
			grid[key] = []any{values[0], values[len(values)-1]}
		}
	}
	for _, name := range studies.Names() {
		t.Run(name, func(t *testing.T) {
			study, err := studies.Get(name)
			require.NoError(t, err)
			require.Equal(t, name, study.Name)
			for i := range study.Experiments {
				e := &study.Experiments[i]
				e.Seeds = 1
				for j := range e.Views {
					e.Views[j].Seeds = 0
				}
				for _, data := range e.Data {
					ends(data.Grid)
				}
				for _, method := range e.Methods {
					ends(method.Grid)
				}
			}
			// The answer may name points that are gone. Its other parts must all be there.
			study.Answer = regexp.MustCompile(`; \w+ = [^;}]+`).ReplaceAllString(study.Answer, "")
			dir := t.TempDir()
			results, err := experiments.Run(t.Context(), dir, nil, study)
			require.NoError(t, err)
			for _, cell := range results.Cells {
				if strings.HasPrefix(cell.Method, "default") || cell.Error != "" && !strings.Contains(cell.Error, "singular") {
					assert.Empty(t, cell.Error, "%s in %s", cell.Method, cell.Experiment)
				}
			}
			report, err := os.ReadFile(filepath.Join(dir, "report.md"))
			require.NoError(t, err)
			for _, gap := range []string{"No figure", "Not drawn", "No cell has a value", "is not used", "NaN", "%!"} {
				assert.NotContains(t, string(report), gap)
			}
		})
	}
}

func ExampleGet() {
	study, err := studies.Get("selection")
	if err != nil {
		log.Fatal(err)
	}
	// Add a rival of your own, and pass the study to experiments.Run.
	recovery := &study.Experiments[0]
	recovery.Methods = append(recovery.Methods, experiments.Method{Name: "tied VB", Params: experiments.Params{"covariance": "tied"}})
	fmt.Println(recovery.Title)
	// Output: How often the true K is found
}
