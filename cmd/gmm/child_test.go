package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

const childArguments = "GMM_TEST_CHILD_ARGUMENTS"

// childCommand returns the whole command, with its handling of signals, as another process.
func childCommand(t *testing.T, args ...string) *exec.Cmd {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAsChild$")
	child.Env = append(os.Environ(), childArguments+"="+strings.Join(args, "\n"))
	return child
}

// TestAsChild is what childCommand starts.
func TestAsChild(t *testing.T) {
	args := os.Getenv(childArguments)
	if args == "" {
		t.Skip("only other tests start it")
	}
	os.Args = append(os.Args[:1], strings.Split(args, "\n")...)
	main()
}
