//go:build unix

package process

import (
	"os"
	"syscall"
)

// attributes give the child a process group of its own, which its children inherit.
func attributes() *syscall.SysProcAttr { return dieWithParent(&syscall.SysProcAttr{Setpgid: true}) }

func killAll(leader *os.Process) error {
	if syscall.Kill(-leader.Pid, syscall.SIGKILL) != nil {
		return os.ErrProcessDone
	}
	return nil
}
