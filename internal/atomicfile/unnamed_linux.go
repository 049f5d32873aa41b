package atomicfile

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// openUnnamed creates a file in dir that has no name until link gives it one. It fails on file
// systems that have none such, like NFS, and where /proc is not mounted.
func openUnnamed(dir string, mode fs.FileMode) (*os.File, error) {
	if _, err := os.Stat(openFiles); err != nil {
		return nil, err
	}
	return os.OpenFile(dir+".", os.O_WRONLY|unix.O_TMPFILE, mode)
}

const openFiles = "/proc/self/fd/"

func link(file *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, fmt.Sprint(openFiles, file.Fd()), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}
