package auto

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/family"
	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/engine"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/lowrank"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/internal/profile"
	"github.com/gmm/gmm/internal/sample"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

const (
	// The choices are made on trialRows of the rows, which show any gain of a hundredth of a nat
	// per row. A table of up to wholeRows is used whole, so that the best trial is the fit itself.
	trialRows = 2000
	wholeRows = 4000

	// shapeTolerance ends the fit of a model that is not plain, in nats per row. Its components are
	// pieces of shapes, which creep for long and change no cluster. For that reason it has one start.
	shapeTolerance = 1e-6

	// groupRows are enough to show a valley between any two of a hundred components, and
	// groupValues bounds their memory in a wide table.
	groupRows   = 10_000
	groupValues = 1 << 20
)

// Fit finds the clusters of the rows of x. NaN marks a missing value. Nil weights are all 1, and
// [fit.Weighting] says what others stand for.
func Fit(ctx context.Context, x mat.Matrix, weights []float64, settings *Settings) (*Result, error) {
	settings = cmp.Or(settings, &Settings{})
	data, err := lowrank.Load(x, weights, settings.Covariance, settings.Rank)
	if err != nil {
		return nil, err
	}
	return newTable(data, settings, func(space Space) (rows.Source, error) {
		n, _ := data.Dims()
		all, _, _, err := data.Gather(ctx, lists.UpTo(n))
		if err != nil {
			return nil, err
		}
		encoded, _ := space.of(&sample.Rows{D: space.Encoding.Dim(), X: all}, settings.Threads)
		return space.load(mat.NewDense(len(encoded.X)/encoded.D, encoded.D, encoded.X), weights)
	}).fit(ctx)
}

// FitSource is Fit for rows that need not fit in memory. They are encoded anew at each pass.
func FitSource(ctx context.Context, src rows.Source, settings *Settings) (*Result, error) {
	data, err := pass.Open(ctx, src)
	if err != nil {
		return nil, err
	}
	return newTable(data, settings, func(space Space) (rows.Source, error) { return encodedSource{src, space}, nil }).fit(ctx)
}

// A table is all the rows, and the settings under which they are fitted.
type table struct {
	given, data *pass.Data   // with the weights as they came, and as they count
	whole       *sample.Rows // the same, if they are few, will be read again, and their weights count as they came
	settings    *Settings
	encode      func(Space) (rows.Source, error)
}

func newTable(data *pass.Data, settings *Settings, encode func(Space) (rows.Source, error)) *table {
	return &table{given: data, settings: cmp.Or(settings, &Settings{}), encode: encode}
}

func (t *table) fit(ctx context.Context) (_ *Result, err error) {
	s := t.settings
	n, d := t.given.Dims()
	if err := s.check(n, d); err != nil {
		return nil, err
	}
	if t.data, err = profile.Weigh(ctx, t.given, s.Control); err != nil {
		return nil, err
	}
	c, size := &chooser{settings: s, sketches: d > shapeColumns && t.width() != lowrank.Wide}, trialRows
	if n <= wholeRows {
		c.fitAll, size = func(ctx context.Context, c *candidate) error { return t.fitAll(ctx, c, 0, "") }, n
	}
	if c.fitAll == nil && s.Covariance == "" && s.Rank == 0 && !t.wide() { // fewer rows are no reason for another structure
		c.settings = new(*s)
		c.settings.Covariance = mixture.Full
	}
	if c.fitAll == nil && t.unsurveyed() {
		size = scaleRows
	}
	some, err := sample.Draw(ctx, t.data, size, s.Seed)
	if err != nil {
		return nil, err
	}
	c.dropped = some.Len() < min(n, size)
	if c.survey, err = newSurvey(ctx, some, t); err != nil {
		return nil, err
	}
	if some.Len() == n && t.data == t.given && (t.width() != lowrank.Wide || slices.ContainsFunc(c.found, isTransformed)) {
		t.whole = some
	}
	if err := c.choose(ctx); err != nil {
		return nil, err
	}
	if c.prepareLastFit() {
		if err := t.finish(ctx, c, 0); err != nil {
			return nil, err
		}
	}
	if s.Clusters > c.best.tree.Components() {
		if err := t.finish(ctx, c, s.Clusters); err != nil {
			return nil, err
		}
	}
	return t.result(ctx, c.best, c.choices)
}

// finish fits the best candidate to all the rows, with that many components unless it is 0.
func (t *table) finish(ctx context.Context, c *chooser, components int) error {
	checkpoint := t.settings.Checkpoint
	if components > 0 {
		checkpoint = ""
	}
	err := t.fitAll(ctx, c.best, components, checkpoint)
	if errors.Is(err, engine.ErrOtherCheckpoint) && c.settings.leavesTransforms() && c.settings.Family == "" {
		// The method vb may have begun it.
		if plain, _ := c.plain(); !c.best.isPlain() || c.best.coarse || c.best.start.Labels != nil {
			if rival := (&candidate{space: plain}); t.fitAll(ctx, rival, components, checkpoint) == nil {
				c.best, c.choices, err = rival, nil, nil
			}
		}
	}
	if err != nil {
		return err
	}
	some, err := t.groupingRows(ctx)
	if err != nil {
		return err
	}
	return c.group(ctx, c.best, some, t.settings.Threads)
}

func (t *table) groupingRows(ctx context.Context) (*sample.Rows, error) {
	if t.whole != nil {
		return t.whole, nil
	}
	_, d := t.data.Dims()
	return sample.Draw(ctx, t.data, groupingSize(d), t.settings.Seed)
}

func groupingSize(d int) int { return max(trialRows, min(groupRows, groupValues/d)) }

// fitAll fits a candidate to all the rows.
func (t *table) fitAll(ctx context.Context, c *candidate, components int, checkpoint string) (err error) {
	control, source := t.settings.Control, t.given.Source()
	if components == 0 {
		control.Coarse, control.Start = control.Coarse || c.coarse, c.start
		control.Start.Method = t.settings.Start.Method
	}
	if control.Start.Labels != nil || control.Start.Components > 0 {
		control.Without |= fit.MultiStart
	}
	if control.Checkpoint = checkpoint; components > 0 {
		control.Without = fit.Moves
	}
	if !c.isPlain() && !t.wide() && !control.Coarse { // a low-rank fit has a looser end of its own
		control.Restarts, control.Tolerance = cmp.Or(control.Restarts, 1), cmp.Or(control.Tolerance, shapeTolerance)
	}
	if t.whole != nil && checkpoint == "" {
		return c.runOn(ctx, t.whole, t.settings, components, control)
	}
	if !c.space.isPlain() {
		if source, err = t.encode(c.space); err != nil {
			return err
		}
	}
	if err := c.run(ctx, source, t.settings, components, control); err != nil {
		return err
	}
	if t.whole != nil { // the same bits as without a checkpoint
		c.evidence += c.place(t.whole).logJacobian
		return nil
	}
	logJacobian, err := totalLogJacobian(ctx, t.data, c.space, control.Threads)
	c.evidence += logJacobian
	return err
}

// width says whether the components are to be of low rank.
func (t *table) width() lowrank.Width {
	switch s := t.settings; {
	case s.Covariance == mixture.LowRankStructure || s.Rank > 0:
		return lowrank.Wide
	case s.Covariance != "":
		return lowrank.Narrow
	}
	return lowrank.WidthOf(t.data.Dims())
}

// wide reports whether the components may be of low rank. Their noise then takes in whatever a
// single column does, so the survey leaves the columns alone.
func (t *table) wide() bool { return t.width() != lowrank.Narrow }

// unsurveyed reports whether only the scale of whole rows will be looked at before the fit.
func (t *table) unsurveyed() bool {
	return t.wide() && t.settings.Levels == nil && t.settings.leavesTransforms() && lowrank.WidthOf(t.data.Dims()) == lowrank.Wide
}

func (t *table) ranges() []profile.Column {
	var columns []profile.Column
	for _, extent := range t.data.Columns() {
		columns = append(columns, profile.Column{Column: extent})
	}
	return columns
}

// totalLogJacobian returns what takes a bound on the rows in a space to one in the data's units.
func totalLogJacobian(ctx context.Context, data *pass.Data, space Space, threads int) (float64, error) {
	if !space.transforms() {
		return 0, nil
	}
	sums, err := engine.Sum(ctx, data, jacobians{space}, threads)
	if err != nil {
		return 0, err
	}
	return sums[0], nil
}

// jacobians sums the rows' log Jacobians.
type jacobians struct{ Space }

func (jacobians) Size() int { return 1 }

func (s jacobians) Add(sums []float64, k int, t *family.Tile) {
	logJacobians := make([]float64, t.Len)
	s.encode(make([]float64, t.Len*s.width()), engine.RowsOf(t).RawMatrix().Data, logJacobians)
	for i, weight := range t.Line(k) {
		sums[0] += weight * logJacobians[i]
	}
}
