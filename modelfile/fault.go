package modelfile

import "fmt"

// A fault is why a file cannot be read or written. It travels as a panic, as the errors of
// encoding/json's encoder do, so that a layout reads as a plain list of its keys. It never leaves
// the package.
type fault struct{ error }

func failf(format string, args ...any) { panic(fault{fmt.Errorf(format, args...)}) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(fault{err})
	}
	return value
}

// catch, when deferred, stores a fault in err, after a prefix.
func catch(err *error, prefix string) {
	switch cause := recover().(type) {
	case nil:
	case fault:
		*err = fmt.Errorf("%s%w", prefix, cause.error)
	default:
		panic(cause)
	}
}
