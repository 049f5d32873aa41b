package pass

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// A table is a rows.Weighted and a rows.Shard in memory.
type table struct {
	x, weights []float64
	d          int
	group      rows.Group
	onRead     func(first int) error
}

func (p *problem) source(from, to int) *table {
	_, d := p.x.Dims()
	s := &table{x: p.x.RawMatrix().Data[from*d : to*d], d: d}
	if p.weights != nil {
		s.weights = p.weights[from:to]
	}
	return s
}

func (s *table) Dims() (int, int)  { return len(s.x) / s.d, s.d }
func (s *table) Group() rows.Group { return s.group }

func (s *table) ReadRows(dst []float64, first int) error {
	copy(dst, s.x[first*s.d:][:len(dst)])
	if s.onRead != nil {
		return s.onRead(first)
	}
	return nil
}

func (s *table) ReadWeights(dst []float64, first int) error {
	if s.weights == nil {
		lists.Fill(dst, 1)
	} else {
		copy(dst, s.weights[first:])
	}
	return nil
}

// A member is a rows.Group of goroutines, with a channel from each to each.
type member struct {
	rank  int
	links [][]chan []float64
}

func (m member) Rank() int { return m.rank }

func (m member) AllGather(values []float64) (all [][]float64, err error) {
	for _, link := range m.links[m.rank] {
		link <- slices.Clone(values)
	}
	for _, links := range m.links {
		all = append(all, <-links[m.rank])
	}
	return all, nil
}

// eachShard runs f at once on the shards between the given cuts.
func (p *problem) eachShard(cuts []int, f func(rank int, shard *table)) {
	links := make([][]chan []float64, len(cuts)-1)
	for from := range links {
		for range links {
			links[from] = append(links[from], make(chan []float64, 1))
		}
	}
	var group sync.WaitGroup
	for rank := range links {
		shard := p.source(cuts[rank], cuts[rank+1])
		shard.group = member{rank, links}
		group.Go(func() { f(rank, shard) })
	}
	group.Wait()
}

func TestLoadRefusesBadInput(t *testing.T) {
	with := func(i, j int, v float64) *mat.Dense {
		x := mat.NewDense(600, 3, nil)
		x.Set(i, j, v)
		x.Set(i+1, 0, v)
		x.Set(i-1, j, math.NaN())
		return x
	}
	two := mat.NewDense(2, 1, nil)
	for _, c := range []struct {
		x       mat.Matrix
		weights []float64
		want    string
	}{
		{nil, nil, "no rows"},
		{(*mat.Dense)(nil), nil, "no rows"},
		{&mat.Dense{}, nil, "no rows"},
		{mat.NewDense(1, rows.MaxColumns+1, nil), nil, "the limit is 20000"},
		{with(300, 2, math.Inf(-1)), nil, "row 301, column 3 holds -Inf"},
		{with(5, 1, 2e150), nil, "row 6, column 2 holds 2e+150"},
		{two, []float64{1}, "1 weights for 2 rows"},
		{two, []float64{1, -1}, "row 2 has the weight -1"},
		{two, []float64{math.NaN(), 1}, "row 1 has the weight NaN"},
		{two, []float64{1, math.Inf(1)}, "row 2 has the weight +Inf"},
		{two, []float64{0, 0}, "all weights are zero"},
	} {
		_, err := Load(c.x, c.weights)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestColumns(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	x := mat.NewDense(4, 3, []float64{1, nan, nan, 9, 9, nan, 3, 2, nan, 2, 5, nan})
	data, err := Load(x, []float64{1, 0, 2, 0.5})
	require.NoError(t, err)
	assert.Equal(t, []Column{{1, 3, 0}, {2, 5, 1}, {inf, -inf, 3}}, data.Columns())
	assert.Equal(t, 3.5, data.Weight())
}

func TestLoadTakesAnyMatrix(t *testing.T) {
	x := newProblem(1, 300, 5, 1, full, 0).x
	for _, view := range []mat.Matrix{x.Slice(3, 290, 1, 4), x.T(), x.ColView(2)} {
		got, err := Load(view, nil)
		require.NoError(t, err)
		want, err := Load(mat.DenseCopyOf(view), nil)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestWithLabelsChecksThem(t *testing.T) {
	data := FromRows([]float64{1, 2}, 1, nil, nil)
	_, err := data.WithLabels([]int{0})
	assert.ErrorContains(t, err, "1 labels for 2 rows")
	_, err = data.WithLabels([]int{0, -2})
	assert.ErrorContains(t, err, "row 2 has the label -2")
}

func (p *problem) checkGather(t *testing.T, data *Data, indices []int) {
	x, weights, labels, err := data.Gather(background, indices)
	assert.NoError(t, err)
	var wantX, wantWeights []float64
	var wantLabels []int
	for _, i := range indices {
		wantX, wantWeights, wantLabels = append(wantX, p.x.RawRowView(i)...), append(wantWeights, p.weights[i]), append(wantLabels, p.labels[i])
	}
	assert.Equal(t, fmt.Sprint(wantX), fmt.Sprint(x)) // in which NaN equals NaN
	assert.Equal(t, wantWeights, weights)
	assert.Equal(t, wantLabels, labels)
}

func awkwardProblem() *problem {
	rng := rand.New(rand.NewPCG(5, 5))
	p := newProblem(5, 2000, 40, 3, diagonal, 3).weighted(rng).withHoles(rng, 0.01)
	for range 2000 {
		p.labels = append(p.labels, max(-1, rng.IntN(9)-6))
	}
	return p
}

func TestGather(t *testing.T) {
	p := awkwardProblem()
	opened, err := Open(background, p.source(0, 2000))
	require.NoError(t, err)
	opened, err = opened.WithLabels(p.labels)
	require.NoError(t, err)
	all := make([]int, 2000)
	for i := range all {
		all[i] = i
	}
	for _, data := range []*Data{p.load(t), opened, FromRows(p.x.RawMatrix().Data, 40, p.weights, p.labels)} {
		p.checkGather(t, data, all)
		p.checkGather(t, data, []int{0, 1, 1, 255, 256, 700, 1999})
		for _, bad := range [][]int{{2, 1}, {-1}, {2000}} {
			_, _, _, err := data.Gather(background, bad)
			assert.Error(t, err)
		}
	}
}

func TestShardsAgreeWithTheWholeTable(t *testing.T) {
	p := awkwardProblem()
	whole, req := p.load(t), Request{LogMax: true}
	summaries, want, got := make([]*Summary, 4), mat.NewDense(2000, 4, nil), mat.NewDense(2000, 4, nil)
	p.eachShard([]int{0, 700, 700, 701, 2000}, func(rank int, shard *table) {
		data, err := Open(background, shard)
		require.NoError(t, err)
		data, err = data.WithLabels(p.labels)
		require.NoError(t, err)
		assert.Equal(t, whole.Columns(), data.Columns())
		assert.InEpsilon(t, whole.Weight(), data.Weight(), 1e-14)
		p.checkGather(t, data, []int{3, 699, 700, 701, 1500})
		assert.NoError(t, data.Scan(background, p.Scorer, 0, collect(got)))
		ranks, err := data.Exchange([]float64{float64(rank)})
		assert.NoError(t, err)
		assert.Equal(t, [][]float64{{0}, {1}, {2}, {3}}, ranks)
		summaries[rank] = p.summarize(t, data, req)
	})
	requireClose(t, p.summarize(t, whole, req), summaries[0])
	assert.Equal(t, summaries[:3], summaries[1:])
	require.NoError(t, whole.Scan(background, p.Scorer, 0, collect(want)))
	assert.True(t, mat.EqualApprox(want, got, tolerance))
}

func TestAnErrorInOneShardIsReturnedInAll(t *testing.T) {
	p, cuts := newProblem(6, 900, 2, 2, full, 2), []int{0, 300, 600, 900}
	p.eachShard(cuts, func(rank int, shard *table) {
		data, err := Open(background, shard)
		require.NoError(t, err)
		if rank == 1 {
			shard.onRead = func(int) error { return errors.New("disk é") }
		}
		_, err = data.Summarize(background, p.Scorer, Request{})
		assert.ErrorContains(t, err, "rows 301 to 600: disk é")
		assert.ErrorContains(t, data.Scan(background, p.Scorer, 1, func(*Tile) {}), "disk é")
		_, _, _, err = data.Gather(background, []int{400})
		assert.ErrorContains(t, err, "disk é")
	})
	p.x.Set(650, 1, math.Inf(1))
	p.eachShard(cuts, func(rank int, shard *table) {
		_, err := Open(background, shard)
		assert.ErrorContains(t, err, "row 651, column 2")
		shard.d += rank / 2
		_, err = Open(background, shard)
		assert.ErrorContains(t, err, "rank 2 has 3 columns")
	})
}

func TestWeightsOfOneGiveTheBitsOfNoWeights(t *testing.T) {
	for seed := range uint64(40) {
		p := newProblem(seed, 100, 2, 3, full, 1)
		want := p.summarize(t, p.load(t), Request{LogMax: true})
		p.weights = unitWeights(100)[:100]
		require.Equal(t, want, p.summarize(t, p.load(t), Request{LogMax: true}))
	}
}
