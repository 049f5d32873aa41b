package main

import (
	"fmt"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/gmm/gmm/fit"
)

// redrawInterval is also the time before a bar first appears, so quick jobs show none.
const redrawInterval = 150 * time.Millisecond

// A progress is a bar on standard error. It draws nothing unless that is a terminal, and is
// safe for concurrent use.
type progress struct {
	mu          sync.Mutex
	text        string
	done, total int
	hidden      bool

	// finish removes the bar. Call it before printing; a second call does nothing.
	finish func()
}

// progress starts a spinner, which becomes a bar once it is set.
func (c *console) progress(text string) *progress { return c.progressIf(true, text) }

// progressIf is progress for work that may have the terminal for something else.
func (c *console) progressIf(wanted bool, text string) *progress {
	if !wanted || c.quiet || !isTerminal(c.stderr) {
		return &progress{hidden: true, finish: func() {}}
	}
	p, stop := &progress{text: text}, make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() { p.draw(c, stop) })
	p.finish = sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
	})
	return p
}

// draw ignores errors in writing: a bar is not worth failing for.
func (p *progress) draw(c *console, stop <-chan struct{}) {
	ticker := time.NewTicker(redrawInterval)
	defer ticker.Stop()
	var bar *progressbar.ProgressBar
	for {
		select {
		case <-stop:
			if bar != nil {
				_ = bar.Clear()
			}
			return
		case <-ticker.C:
		}
		p.mu.Lock()
		text, done, total := p.text, p.done, p.total
		p.mu.Unlock()
		if total == 0 {
			done, total = 0, -1 // a spinner
		}
		if bar == nil || total > 0 && bar.GetMax() != total {
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(c.stderr), progressbar.OptionSetWidth(20),
				progressbar.OptionSpinnerType(9), progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
		}
		bar.Describe(text)
		_ = bar.Set(done)
	}
}

// set says that done of total steps are done.
func (p *progress) set(done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.total = done, total
}

// describe replaces the text beside the bar.
func (p *progress) describe(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text = fmt.Sprintf(format, args...)
}

// hook returns the hook for a fit, or nil if nobody would see the bar.
func (p *progress) hook() func(fit.Progress) error {
	if p.hidden {
		return nil
	}
	var described time.Time
	return func(at fit.Progress) error {
		if time.Since(described) > redrawInterval/2 { // formatting can take as long as an iteration
			described = time.Now()
			p.describe("start %d, iteration %d, K = %d, objective %.8g", at.Run+1, at.Iteration, len(at.Counts), at.Objective)
		}
		return nil
	}
}

// follow shows the progress of work that reports it to a function in its settings.
func (c *console) follow(text string, report *func(done, total int)) (finish func()) {
	bar := c.progress(text)
	*report = bar.set
	return bar.finish
}
