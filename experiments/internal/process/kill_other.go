//go:build !unix

package process

import (
	"os"
	"syscall"
)

func attributes() *syscall.SysProcAttr { return nil }

// killAll reaches only the child itself, for want of process groups.
func killAll(child *os.Process) error { return child.Kill() }
