package experiments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gmm/gmm/experiments/internal/folder"
	"github.com/gmm/gmm/internal/parallel"
)

// Settings say how to run. Nil and the zero value both mean the defaults. None of them changes
// a byte of the report, but for the times in a Cost view.
type Settings struct {
	// Threads limits the cores in use; zero means all.
	Threads int

	// Shard, from 1 to Shards, runs only that share of the cells, and writes no report. Shards
	// may run at the same time in one folder, or each in its own.
	Shard, Shards int

	// Merge lists folders whose cells are reused, and may include the report's own. No cell is
	// then fitted: one that none of the folders holds is an error.
	Merge []string

	// AllowCommands lets a method be another program, which can do anything that this one can.
	AllowCommands bool

	// Progress, if not nil, is called after each cell, never concurrently.
	Progress func(done, total int)
}

// Results describe a finished run.
type Results struct {
	Cells []Cell

	// Notes say what was left out of the data files.
	Notes []string
}

// A Cell is the outcome of one method on one draw of one data set.
type Cell struct {
	Study, Experiment      string
	Data, Method           string
	DataPoint, MethodPoint Params // the parameters that come from the grids
	Replicate              int    // from 0
	Seed                   uint64

	Values map[string]float64 // by metric; NaN where one does not apply
	Error  string             // why the cell failed, if it did
	Reused bool               // it was fitted by an earlier run
}

// Run runs the studies, and writes one report of them all to the folder dir, which must be new,
// empty, or hold only an earlier report, and is in no other run's use. A failed cell is a result,
// not an error. After a cancelled or killed run, the same call carries on where it stopped.
func Run(ctx context.Context, dir string, settings *Settings, studies ...Study) (*Results, error) {
	r := runner{Settings: *cmp.Or(settings, &Settings{}), earlier: map[string]record{}}
	if err := r.check(); err != nil {
		return nil, err
	}
	p, err := newPlan(studies)
	if err != nil {
		return nil, err
	}
	if err := p.checkNoCommands(); err != nil && !r.AllowCommands && len(r.Merge) == 0 {
		return nil, err
	}
	if err := p.open(ctx); err != nil {
		return nil, err
	}
	if r.program, err = programHash(); err != nil {
		return nil, fmt.Errorf("cannot read this program, to tell which cells it may reuse: %w", err)
	}
	if err := r.recall(r.Merge...); err != nil {
		return nil, err
	}
	if r.folder, err = folder.Claim(dir, r.Shards > 0); err != nil {
		return nil, err
	}
	defer r.folder.Release()
	if err := r.recall(dir); err != nil {
		return nil, err
	}
	cells := r.share(p.cells())
	if err := r.run(ctx, cells, p.cellsAtOnce); err != nil {
		return nil, err
	}
	if r.Shards == 0 {
		if err := r.publish(ctx, p, cells); err != nil {
			return nil, err
		}
	}
	return &Results{Cells: collect(cells, cell.public), Notes: notesOf(p.designs...)}, nil
}

func (s *Settings) check() error {
	switch {
	case s.Threads < 0:
		return fmt.Errorf("the number of threads is %d, but must not be negative", s.Threads)
	case (s.Shard != 0 || s.Shards != 0) && (s.Shard < 1 || s.Shard > s.Shards):
		return fmt.Errorf("there is no shard %d of %d: shards are numbered from 1", s.Shard, s.Shards)
	case s.Shards > 0 && len(s.Merge) > 0:
		return errors.New("a run cannot be both a shard and a merge")
	}
	return nil
}

// A runner fits cells, or finds them in journals.
type runner struct {
	Settings
	program string
	folder  *folder.Folder
	earlier map[string]record // by key

	mu            sync.Mutex
	benches       map[*draw]*workbench
	waiting       map[*draw]int // cells that have yet to finish
	done, missing int
}

func (r *runner) recall(dirs ...string) error {
	for _, dir := range dirs {
		lines, err := folder.Records(dir)
		if err != nil {
			return err
		}
		for _, line := range lines {
			var kept record
			if json.Unmarshal(line, &kept) != nil { // another version's records would not be reused anyway
				continue
			}
			if other, seen := r.earlier[kept.Key]; !seen || kept.Error == "" || other.Error != "" { // a command may have been retried
				kept.Seconds = max(kept.Seconds, r.earlier[kept.Key].Seconds)
				r.earlier[kept.Key] = kept
			}
		}
	}
	return nil
}

// share returns the cells of this shard. The turns rotate from one round to the next, or the
// slowest method could always fall to the same shard.
func (r *runner) share(cells []cell) (mine []cell) {
	for i, c := range cells {
		if r.Shards == 0 || (i+i/r.Shards)%r.Shards == r.Shard-1 {
			mine = append(mine, c)
		}
	}
	return mine
}

func (r *runner) run(ctx context.Context, cells []cell, atOnce int) (err error) {
	journal, err := r.folder.NewJournal()
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, journal.Close()) }()

	r.benches, r.waiting = map[*draw]*workbench{}, map[*draw]int{}
	for _, c := range cells {
		r.waiting[c.draw()]++
	}
	settleAll := func(timed bool, atOnce int) error {
		some := slices.DeleteFunc(slices.Clone(cells), func(c cell) bool { return c.design.timed() != timed })
		workers := parallel.Workers(r.Threads, min(len(some), atOnce))
		threads := parallel.Workers(r.Threads, math.MaxInt) / workers // for each cell
		return parallel.For(ctx, workers, len(some), func(_, i int) error {
			if err := r.settle(ctx, some[i], journal, threads); err != nil {
				return err
			}
			r.finish(some[i], len(cells))
			return nil
		})
	}
	if err = settleAll(false, atOnce); err == nil {
		err = settleAll(true, 1)
	}
	if err == nil && r.missing > 0 {
		return fmt.Errorf("%d of the %d cells are in none of the folders to merge: a shard has not finished, "+
			"or ran with another spec, other data, another build of the program or another kernel", r.missing, len(cells))
	}
	return err
}

// settle gives a cell its record.
func (r *runner) settle(ctx context.Context, c cell, journal *folder.Journal, threads int) error {
	w := r.workbench(ctx, c, threads)
	_, _ = w.sample() // for its hash; an error is the cell's to report
	key := c.key(r.program)
	kept, ok := r.earlier[key]
	// A command may have failed for want of time or of a library, so it is tried again.
	retry := kept.Error != "" && c.design.methods[c.method].command != nil && len(r.Merge) == 0
	if ok && !retry && len(kept.Values) == len(c.design.Metrics) {
		kept.reused = true
		*c.record() = kept
		return nil
	}
	if len(r.Merge) > 0 {
		return nil
	}
	made := c.run(ctx, w, threads)
	if err := ctx.Err(); err != nil {
		return err // being cancelled is not a result
	}
	made.Key = key
	*c.record() = made
	line, err := json.Marshal(made)
	if err != nil {
		return err
	}
	return journal.Add(line)
}

func (r *runner) workbench(ctx context.Context, c cell, threads int) *workbench {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.benches[c.draw()] == nil {
		r.benches[c.draw()] = newWorkbench(ctx, c, threads, r.folder.Scratch())
	}
	return r.benches[c.draw()]
}

// finish counts a cell, and lets go of its sample if no other needs it.
func (r *runner) finish(c cell, total int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting[c.draw()]--; r.waiting[c.draw()] == 0 {
		delete(r.benches, c.draw())
	}
	if c.record().Key == "" {
		r.missing++
	}
	if r.done++; r.Progress != nil {
		r.Progress(r.done, total)
	}
}

// publish writes the report, and then one journal in a fixed order, with no times but those shown.
func (r *runner) publish(ctx context.Context, p *plan, cells []cell) error {
	files, err := p.report(ctx, r.Threads)
	if err != nil {
		return err
	}
	r.recallTimes(cells)
	files[timingsFile] = p.timings(cells)
	if err := r.folder.Publish(files); err != nil {
		return err
	}
	lines := make([][]byte, len(cells))
	for i, c := range cells {
		kept := *c.record()
		if !c.design.timed() {
			kept.Seconds = 0
		}
		if lines[i], err = json.Marshal(kept); err != nil {
			return err
		}
	}
	return r.folder.Compact(lines)
}

func (c cell) public() Cell {
	d, r := c.design, c.record()
	values := map[string]float64{}
	for i, m := range d.Metrics {
		values[m.Name] = r.Values[i]
	}
	data, method := d.data[c.data], d.methods[c.method]
	return Cell{
		Study: d.study.Name, Experiment: d.Name, Data: data.name, Method: method.name, DataPoint: data.point(), MethodPoint: method.point(),
		Replicate: c.replicate, Seed: c.draw().Seed, Values: values, Error: r.Error, Reused: r.reused,
	}
}
