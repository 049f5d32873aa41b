package compare

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
)

func TestAgreementScoresMatchScikitLearn(t *testing.T) {
	var cases []struct {
		A, B                 []int
		Weights              []float64
		X                    []*float64 // nil is missing
		ARI, NMI, Silhouette float64
	}
	text, err := os.ReadFile("testdata/agreement.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &cases))
	require.NotEmpty(t, cases)
	for _, c := range cases {
		table, err := NewConfusion(c.A, c.B, c.Weights)
		require.NoError(t, err)
		assert.InDelta(t, c.ARI, table.ARI(), 1e-13)
		assert.InDelta(t, c.NMI, table.NMI(), 1e-13)

		x := mat.NewDense(len(c.A), 3, nil)
		x.Apply(func(i, j int, _ float64) float64 {
			if v := c.X[3*i+j]; v != nil {
				return *v
			}
			return math.NaN()
		}, x)
		// scikit-learn finds distances from inner products, which loses half the digits of a zero.
		assert.InDelta(t, c.Silhouette, silhouetteOf(t, x, c.Weights, c.A, nil), 1e-7)
	}
}

func TestAgreementAtTheExtremes(t *testing.T) {
	for _, c := range []struct {
		a, b []int
		want float64
	}{
		{[]int{7}, []int{3}, 1},
		{[]int{0, 0, 0}, []int{1, 1, 1}, 1},
		{[]int{0, 1, 2}, []int{5, -1, 9}, 1},
		{[]int{0, 0, 0}, []int{0, 1, 2}, 0},
	} {
		for _, score := range []func(a, b []int) (float64, error){ARI, NMI} {
			got, err := score(c.a, c.b)
			require.NoError(t, err)
			assert.InDelta(t, c.want, got, 1e-15, "%v, %v", c.a, c.b)
		}
	}
}

func TestAgreementWithFractionalWeights(t *testing.T) {
	a, b := []int{0, 0, 1, 1}, []int{0, 0, 1, 2}
	table, err := NewConfusion(a, b, []float64{0.25, 0.25, 0.25, 0.25})
	require.NoError(t, err)
	assert.InDelta(t, 4.0/7, table.ARI(), 1e-15)
	assert.InDelta(t, 0.5, table.At(0, 0), 0)
	assert.Zero(t, table.At(0, 2))
}

func TestAgreementErrors(t *testing.T) {
	_, err := ARI([]int{1}, []int{1, 2})
	require.ErrorContains(t, err, "1 and 2 rows")
	_, err = NMI(nil, nil)
	require.ErrorContains(t, err, "no rows")
	_, err = NewConfusion([]int{1, 2}, []int{1, 2}, []float64{1})
	require.ErrorContains(t, err, "1 weights")
	_, err = NewConfusion([]int{1, 2}, []int{1, 2}, []float64{1, -1})
	require.ErrorContains(t, err, "row 2: the weight is -1")
}

func TestConfusionOfManyLabelsStaysSmall(t *testing.T) {
	var table Confusion
	for i := range 50_000 {
		require.NoError(t, table.Add(i, i/2, 1))
	}
	assert.InDelta(t, 0, table.ARI(), 1e-9)
	lines := strings.Split(strings.TrimSpace(table.String()), "\n")
	require.Len(t, lines, 42)
	assert.True(t, strings.HasSuffix(lines[41], " 49920"), lines[41])
}

func ExampleARI() {
	score, err := ARI([]int{0, 0, 1, 1}, []int{5, 5, 7, 9})
	fmt.Printf("%.3f %v\n", score, err)
	// Output: 0.571 <nil>
}

func ExampleConfusion() {
	table, err := NewConfusion([]int{0, 0, 1, 1}, []int{5, 5, 7, 9}, nil)
	if err != nil {
		panic(err)
	}
	fmt.Printf("NMI %.1f\n%v", table.NMI(), table)
	// Output:
	// NMI 0.8
	//      5  7  9
	//   0  2  0  0
	//   1  0  1  1
}
