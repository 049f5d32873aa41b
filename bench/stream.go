package main

import (
	"runtime/debug"

	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/mle"
)

const streamIterations = 6

func (b *bench) streaming() {
	blocks := b.size(32, 2)
	p, err := newProblem(shape{b.size(1<<20, 1<<14), 8, 8, mixture.Full, distinct}, b.seed)
	if !b.ok(err) || !b.ok(b.saveProblem(p)) || !b.ok(b.saveDraws(p, blocks)) {
		return
	}
	b.say("A cached `.npy` file of %s, with %s rows of %d columns and K = %d. Iterations of `mle` are timed in the library, "+
		"and memory is the command's.", mebibytes(float64(8*blocks*p.n*p.d)), english.Thousands(blocks*p.n), p.d, p.k)
	held, streamed := b.fileIteration(p, b.fitHeld), b.fileIteration(p, b.fitStreamed)
	debug.FreeOSMemory()
	b.agree("the log-likelihood of the stream", streamed.value(0), held.value(0))
	brief, whole := b.watchedCommand(textbookArgs(2, "--stream")...), b.watchedCommand("fit", dataFile, "--stream")

	t := newTable("Work", "Time", "Share of the speed in memory", "Peak resident memory")
	t.add("An iteration in memory", held.String(), absent, absent)
	t.add("An iteration of the stream", streamed.String(), percent(held.seconds/streamed.seconds), mebibytes(brief.value(0)))
	t.add("A whole default fit with `--stream`", whole.String(), absent, mebibytes(whole.value(0)))
	b.print(t)
}

// saveDraws saves as the data so many samples of the problem's population, end to end.
func (b *bench) saveDraws(p *problem, draws int) error {
	return b.saveBlocks(dataFile, draws*p.n, p.d, func(yield func([]float64) bool) {
		for draw := range draws {
			if b.ctx.Err() != nil || !yield(p.population.Draw(b.seedOf(draw)).X.RawMatrix().Data) {
				return
			}
		}
	})
}

// fileIteration times an iteration on the saved data. The value is the log-likelihood.
func (b *bench) fileIteration(p *problem, fitFile func(*mle.Settings) (*mle.Result, error)) reading {
	return b.clockIterations(func(watch *stopwatch) ([]float64, error) {
		result, err := fitFile(&mle.Settings{Control: p.textbook(streamIterations, watch)})
		if err != nil {
			return nil, err
		}
		return []float64{result.LogLikelihood}, nil
	})
}

func (b *bench) fitHeld(settings *mle.Settings) (*mle.Result, error) {
	read, err := dataset.Read(b.ctx, b.path(dataFile), nil)
	if err != nil {
		return nil, err
	}
	return mle.Fit(b.ctx, read.X, nil, settings)
}

func (b *bench) fitStreamed(settings *mle.Settings) (*mle.Result, error) {
	src, err := dataset.Open(b.ctx, []string{b.path(dataFile)}, nil)
	if err != nil {
		return nil, err
	}
	defer func() { b.ok(src.Close()) }()
	return mle.FitSource(b.ctx, src, settings)
}
