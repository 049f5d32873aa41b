package pass

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/internal/parallel"
)

// A partition cuts the tiles into blocks, each of which one thread works through. It never
// depends on the number of threads.
type partition struct{ tiles, perBlock, blocks int }

// partition returns the blocks for work of about that many cycles for each row.
func (t *Data) partition(rowCycles float64) partition {
	const (
		blockCycles = 20_000 // makes the cost of handing out a block small
		fewest      = 2      // blocks that repay a second core
		most        = 256
	)
	tiles := t.tileCount()
	worthHandingOut := 1 + int(blockCycles/(rowCycles*float64(t.height)))
	// A block's sums must be merged, so take up to 4 tiles while that leaves 16 blocks to
	// share among the threads, and up to 8 while it leaves 24.
	worthMerging := max(min(4, tiles/16), min(8, tiles/24))
	perBlock := max(worthHandingOut, worthMerging, ceilDiv(tiles, most))
	if rowCycles*float64(t.n) < fewest*blockCycles {
		perBlock = max(tiles, 1)
	}
	return partition{tiles: tiles, perBlock: perBlock, blocks: ceilDiv(tiles, perBlock)}
}

// widen gives each block at least so many tiles.
func (p *partition) widen(tiles int) {
	p.perBlock = max(p.perBlock, tiles)
	p.blocks = ceilDiv(p.tiles, p.perBlock)
}

func (p partition) tilesOf(block int) (from, to int) {
	return block * p.perBlock, min((block+1)*p.perBlock, p.tiles)
}

// An orderedSum adds up the sums of blocks in the order of the blocks, whichever finishes
// first. Only a window of blocks may be under way or waiting, which bounds its memory.
type orderedSum struct {
	total []float64
	slots []slot // for block b, slot b modulo the window

	mu    sync.Mutex
	moved sync.Cond
	next  int // the first block not yet in the total
}

type slot struct {
	space space
	sums  []float64
	done  bool
}

var orderedSums = sync.Pool{New: func() any { return new(orderedSum) }}

// sumBlocks has each block add to sums that start at zero, and adds those to total, which
// must start at zero too.
func sumBlocks(threads, blocks int, total []float64, add func(worker, block int, sums []float64) error) error {
	const roomy, budget = 1 << 20, 1 << 27 // values in a slot, and in all slots
	window := parallel.Workers(threads, blocks)
	if window > 1 && len(total) < roomy {
		window *= 4
	}
	window = min(window, blocks, max(2, budget/len(total)))

	s := orderedSums.Get().(*orderedSum)
	s.total, s.slots, s.next, s.moved.L = total, lists.Resize(s.slots, window), 0, &s.mu
	// Later blocks wait for earlier ones, so one that has been handed out must be finished
	// even after a cancellation. It is add that watches the context.
	err := parallel.For(context.Background(), min(parallel.Workers(threads, blocks), window), blocks, func(worker, block int) error {
		s.awaitSlot(block)
		sums := total
		if block > 0 {
			sums = s.slots[block%window].space.take(len(total))
			clear(sums)
		}
		defer s.finish(block, sums)
		return add(worker, block, sums)
	})
	s.total = nil
	orderedSums.Put(s) // not deferred, since helpers are still at work after a panic
	return err
}

func (s *orderedSum) awaitSlot(block int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for block >= s.next+len(s.slots) {
		s.moved.Wait()
	}
}

func (s *orderedSum) finish(block int, sums []float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	own := &s.slots[block%len(s.slots)]
	own.sums, own.done = sums, true
	for ; s.slots[s.next%len(s.slots)].done; s.next++ {
		ready := &s.slots[s.next%len(s.slots)]
		if s.next > 0 {
			floats.Add(s.total, ready.sums)
		}
		ready.sums, ready.done = nil, false
	}
	s.moved.Broadcast()
}
