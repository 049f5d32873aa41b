package main

import (
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
	"github.com/gmm/gmm/vb"
)

// A loneRank is a shard in a group of one, which notes what a fit on one thread would send.
type loneRank struct {
	x         *mat.Dense
	exchanges int
	sent      int // values

	// The serial part of an iteration lasts from an exchange to the next reading of rows.
	answered time.Time
	serial   time.Duration
}

func (r *loneRank) Dims() (n, d int)  { return r.x.Dims() }
func (r *loneRank) Group() rows.Group { return r }
func (r *loneRank) Rank() int         { return 0 }

func (r *loneRank) ReadRows(dst []float64, first int) error {
	if !r.answered.IsZero() {
		r.serial, r.answered = time.Since(r.answered), time.Time{}
	}
	raw := r.x.RawMatrix()
	copy(dst, raw.Data[first*raw.Stride:])
	return nil
}

func (r *loneRank) AllGather(values []float64) ([][]float64, error) {
	r.exchanges++
	r.sent += len(values)
	r.answered = time.Now()
	return [][]float64{slices.Clone(values)}, nil
}

func (b *bench) messages() {
	const ranks = 1000
	b.say("One rank on one core runs `vb` on rows that it streams from memory. In each iteration it makes a pass over its rows, "+
		"gathers the message of every rank, adds them up, and updates the model. So R ranks with N rows take "+
		"N/R × *pass* + gather(R × *message*) + R × *adding* + *update*. The gather depends on the network, and is not measured here. "+
		"The last column is a whole default fit of the same rows, with separated clusters. Adding is timed over %s messages.", english.Thousands(ranks))
	t := newTable("Rows × columns", "Pass, a row", "Update", "Exchanges", "Message", "Adding, a message", "A default fit sends")
	for _, s := range []shape{
		{200_000, 2, 8, mixture.Full, overlapping},
		{100_000, 8, 16, mixture.Full, overlapping},
		{50_000, 16, 16, mixture.Full, overlapping},
		{20_000, 64, 4, mixture.Full, overlapping},
		{50_000, 40, 32, mixture.Diagonal, overlapping},
	}[:b.size(5, 1)] {
		if s.n = b.size(s.n, 20_000); !b.wants(s.String()) { // every rank holds a much smaller table whole
			continue
		}
		p, err := newProblem(s, b.seed)
		if !b.ok(err) {
			continue
		}
		r := b.best(func() (reading, error) { return b.rankIteration(p) })
		if !r.taken() {
			continue
		}
		serial, exchanges, values := r.value(0), r.value(1), int(r.value(2))
		gathered, sum := slices.Repeat([]float64{1}, ranks*values), make([]float64, values)
		adding := b.clock(func() ([]float64, error) {
			for message := range slices.Chunk(gathered, values) {
				floats.Add(sum, message)
			}
			return nil, nil
		})
		t.add(p.size(), duration((r.seconds-serial)/float64(p.n)), duration(serial), number("%.0f", exchanges),
			english.Thousands(8*values)+" bytes", duration(adding.seconds/ranks), b.defaultTraffic(p.shape))
	}
	b.print(t)
}

// rankIteration times an iteration. The values are the seconds of its serial part, its
// exchanges and the numbers that it sends.
func (b *bench) rankIteration(p *problem) (reading, error) {
	var watch stopwatch
	var last []float64
	rank := &loneRank{x: p.x}
	control := p.textbook(emIterations, &watch)
	control.Threads = 1
	control.Hook = func(progress fit.Progress) error {
		last = []float64{rank.serial.Seconds(), float64(rank.exchanges), float64(rank.sent)}
		rank.exchanges, rank.sent = 0, 0
		return watch.hook(progress)
	}
	_, err := vb.FitSource(b.ctx, rank, &vb.Settings{Covariance: p.structure, Control: control})
	if err == nil && last[1] == 0 {
		err = fmt.Errorf("an iteration on %s exchanged nothing", p.shape)
	}
	return reading{seconds: watch.mean(), values: last}, err
}

func (b *bench) defaultTraffic(s shape) string {
	s.layout = separated
	s.layout.elongation = 1 // so that every structure can fit
	p, err := newProblem(s, b.seed)
	if !b.ok(err) {
		return absent
	}
	rank := &loneRank{x: p.x}
	if _, err := vb.FitSource(b.ctx, rank, &vb.Settings{Covariance: s.structure, Control: fit.Control{Threads: 1}}); !b.ok(err) {
		return absent
	}
	return fmt.Sprintf("%s in %d exchanges", figures(8*float64(rank.sent)/1e6, " MB"), rank.exchanges)
}
