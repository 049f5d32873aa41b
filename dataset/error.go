package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/gmm/gmm/dataset/internal/format"
)

// An Error is a fault in a file, or in the options for reading it. What does not apply, or is
// not known, is zero.
type Error struct {
	File              string // its path; "-" for standard input
	Line, Row, Column int    // from 1; Row counts the rows of data
	Name              string // of the column
	Field             string // of Options: the one that is wrong, or that settles the matter
	Problem           string

	cause error
}

func (e *Error) Error() string {
	var place []string
	switch {
	case e.Line > 0 && e.Row > 0:
		place = append(place, fmt.Sprintf("line %d (row %d)", e.Line, e.Row))
	case e.Line > 0:
		place = append(place, fmt.Sprintf("line %d", e.Line))
	case e.Row > 0:
		place = append(place, fmt.Sprintf("row %d", e.Row))
	}
	if e.Column > 0 {
		place = append(place, fmt.Sprintf("column %d (%s)", e.Column, format.Quote(e.Name)))
	}
	text := e.Problem
	if place != nil {
		text = strings.Join(place, ", ") + ": " + text
	}
	if e.File != "" {
		text = displayName(e.File) + ": " + text
	}
	return text
}

// Unwrap returns the error of the system or the context, if that was the cause.
func (e *Error) Unwrap() error { return e.cause }

// fileError returns err as an Error in a file. The path may be empty.
func fileError(path string, err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		placed := *known
		placed.File = cmp.Or(known.File, path)
		return &placed
	}
	if f, ok := errors.AsType[*format.Error](err); ok {
		return &Error{File: path, Line: f.Line, Row: f.Row, Column: f.Column, Name: f.Name, Field: f.Field, Problem: err.Error(), cause: err}
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok && cause.Path == path {
		err = cause.Err
	}
	return &Error{File: path, Problem: err.Error(), cause: err}
}

func displayName(path string) string {
	if path == "-" {
		return "input"
	}
	return path
}
