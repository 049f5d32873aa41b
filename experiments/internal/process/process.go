// Package process runs another program so that nothing of it outlives the call.
package process

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// Run runs a program in dir, with no shell and no input, and returns the end of its standard
// output. An error has the context's cause, or the exit status and the end of standard error.
func Run(ctx context.Context, dir string, line []string) (string, error) {
	var stdout, stderr tail
	cmd := exec.CommandContext(ctx, line[0], line[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = dir, &stdout, &stderr, attributes()
	cmd.Cancel = func() error { return killAll(cmd.Process) }
	cmd.WaitDelay = pipeGrace

	runtime.LockOSThread() // Linux ties the child's life to the thread that started it
	defer runtime.UnlockOSThread()
	err := cmd.Run()
	if cmd.Process != nil {
		_ = killAll(cmd.Process) // it fails if all have ended
	}
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		err = nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case stderr.lastWords() != "":
		err = fmt.Errorf("%w: %s", err, stderr.lastWords())
	}
	return string(stdout), err
}

// pipeGrace is how long to wait for output once the program has ended. Only a process that it
// left behind can still hold the pipes.
const pipeGrace = 200 * time.Millisecond

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 1 << 16
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(p), nil
}

// lastWords returns enough to hold the message that ends a traceback of Python or R.
func (t tail) lastWords() string {
	const lines, characters = 4, 800
	all := strings.Split(strings.TrimSpace(string(t)), "\n")
	text := []rune(strings.Join(strings.Fields(strings.Join(all[max(0, len(all)-lines):], " ")), " "))
	return string(text[max(0, len(text)-characters):])
}
