package fit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/fit"
)

func TestEveryFeatureHasAName(t *testing.T) {
	for feature := fit.Feature(1); feature <= fit.Textbook; feature <<= 1 {
		parsed, err := fit.ParseFeatures(strings.ToUpper(feature.String()))
		require.NoError(t, err)
		assert.Equal(t, feature, parsed)
		assert.True(t, fit.Control{Without: fit.Textbook &^ feature}.Has(feature))
		assert.False(t, fit.Control{Without: feature}.Has(feature))
	}
	assert.Equal(t, "moves,floor,learned-prior", (fit.LearnedPrior | fit.Floor | fit.Moves).String())
	_, err := fit.ParseFeatures("floor", "flor")
	assert.ErrorContains(t, err, `unknown feature "flor": choose from moves`)
}

func TestDescribe(t *testing.T) {
	for want, warning := range map[string]fit.Warning{
		"text":                  {},
		`column "b": text`:      {Columns: []int{1}},
		`columns "a", 3: text`:  {Columns: []int{0, 2}},
		"components 0, 1: text": {Components: []int{0, 1}},
		"components " + strings.Repeat("0, ", 12) + "and 3 more: text": {Components: make([]int, 15)},
	} {
		warning.Text = "text"
		assert.Equal(t, want, warning.Describe([]string{"a", "b"}))
	}
}
