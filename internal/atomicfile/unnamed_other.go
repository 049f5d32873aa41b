//go:build !linux

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

// Only Linux has files that are given their first name later.

func openUnnamed(string, fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }

func link(*os.File, string) error { return errors.ErrUnsupported }
