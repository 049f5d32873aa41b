package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/internal/mpi"
	"github.com/gmm/gmm/rows"
)

// leaderGrace is how long a process that has failed waits for rank 0 to end the job. Most
// errors reach every process, and should be printed once.
const leaderGrace = 2 * time.Second

// join joins the other processes of an MPI job, if there are any. Only rank 0 then prints
// and writes. A command that takes --shard divides its work without MPI.
func (c *console) join(cmd *cobra.Command) (err error) {
	if cmd.Flags().Lookup("shard") != nil {
		return nil
	}
	if c.world, err = mpi.Init(); err != nil {
		return err
	}
	if !c.leads() {
		c.stdout.w, c.quiet = io.Discard, true
	}
	if c.group() != nil && cmd.CommandPath() != "gmm fit" {
		return usagef("%s is not supported under MPI: only gmm fit is", cmd.CommandPath())
	}
	return nil
}

// leads reports whether this is the process that prints and writes.
func (c *console) leads() bool { return c.world == nil || c.world.Rank() == 0 }

// group returns the processes that share the rows, or nil if there are no others.
func (c *console) group() rows.Group {
	if c.world == nil {
		return nil
	}
	return c.world.Group()
}

// leave prints the message of a failure, ends the job, and returns the exit status.
func (c *console) leave(status int, message string) int {
	if status == exitSuccess {
		if c.world == nil {
			return status
		}
		err := c.world.Finalize()
		if err == nil {
			return status
		}
		status, message = exitFailure, err.Error()
	}
	if !c.leads() {
		time.Sleep(leaderGrace)
		message = fmt.Sprintf("rank %d: %s", c.world.Rank(), message)
	}
	fmt.Fprintln(c.stderr, "gmm:", message)
	switch {
	case c.group() != nil:
		c.world.Abort(status) // the others may be waiting for this one
	case c.world != nil:
		_ = c.world.Finalize() // the first error is the one to tell
	}
	return status
}
