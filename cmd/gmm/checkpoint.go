package main

import "os"

// checkCheckpoint refuses a checkpoint that could not be resumed from. The fit checks what the
// file holds.
func (f *fitFlags) checkCheckpoint(c *console) error {
	path := f.spec.Checkpoint
	if path == "" {
		return nil
	}
	switch {
	case c.group() != nil:
		return usagef("--checkpoint is not supported under MPI; limit a job with --max-iter, and give its model to the next as --start")
	case path == standardStream:
		return usagef("--checkpoint needs a file")
	case samePath(path, f.output) || samePath(path, f.elbowFigure):
		return usagef("%s is named both as the checkpoint and as an output", path)
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		c.note("the checkpoint " + path + " exists, so the fit resumes from it if it matches")
	}
	f.spec.CheckpointStopped = func(reason error) { c.warn(reason.Error()) }
	return nil
}
