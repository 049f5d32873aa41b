package modelfile_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/dataset/synthetic"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/method"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
	"github.com/gmm/gmm/modelfile"
	"github.com/gmm/gmm/vb"
)

func TestOtherFamiliesGoOnFromAFileWithTheSameBits(t *testing.T) {
	x := got(synthetic.Gaussians(synthetic.Design{Columns: 3, Components: 2, Rows: 300, Separation: 4}, 1)).X
	for i := range 300 {
		x.Set(i, 2, float64(i%3))
	}
	first := x.Slice(0, 200, 0, 3)
	for _, result := range []fit.Result{
		got(mle.Fit(t.Context(), first, nil, &mle.Settings{Components: 2, Family: fit.StudentT, Covariance: mixture.Diagonal})),
		got(vb.Fit(t.Context(), first, nil, &vb.Settings{MaxComponents: 2, Family: fit.StudentT})),
		got(vb.Fit(t.Context(), first, nil, &vb.Settings{MaxComponents: 2, Levels: []int{3}, Covariance: mixture.Tied})),
		got(vb.Fit(t.Context(), first, nil, &vb.Settings{MaxComponents: 2, Levels: []int{3}, Family: fit.StudentT})),
	} {
		update := func(model *modelfile.Model, batch mat.Matrix) {
			model.Result = got(got(method.Lookup(result.Common().Method)).Update(t.Context(), model.Result, batch, nil, fit.Schedule{}, 0))
		}
		steady, stopped := modelfile.Model{Result: result}, modelfile.Model{Result: result}
		for row := 200; row < 300; row += 50 {
			require.NoError(t, stopped.UnmarshalJSON(got(stopped.MarshalJSON())))
			require.IsType(t, result, stopped.Result)
			update(&steady, x.Slice(row, row+50, 0, 3))
			update(&stopped, x.Slice(row, row+50, 0, 3))
		}
		text := got(stopped.MarshalJSON())
		assert.Equal(t, string(got(steady.MarshalJSON())), string(text))

		var document map[string]any
		require.NoError(t, json.Unmarshal(text, &document))
		for _, name := range []string{"point", "online"} {
			inner := document[name].(map[string]any)
			for key, value := range inner {
				inner[key] = []any{[]any{1.0}}
				_, err := modelfile.Read(bytes.NewReader(got(json.Marshal(document))))
				require.Error(t, err, "%s.%s", name, key)
				inner[key] = value
			}
		}
	}
}
