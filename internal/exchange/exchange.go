// Package exchange passes Go values among the processes of a group.
package exchange

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"

	"github.com/gmm/gmm/rows"
)

// All returns the value of every process, by rank. A group carries numbers, so each byte
// travels as one.
func All[T any](group rows.Group, own T) ([]T, error) {
	var encoded bytes.Buffer
	encodeErr := gob.NewEncoder(&encoded).Encode(own) // the others wait even so
	messages, err := group.AllGather(convert[float64](encoded.Bytes()))
	if err := cmp.Or(encodeErr, err); err != nil {
		return nil, err
	}
	values := make([]T, len(messages))
	for rank, message := range messages {
		if err := gob.NewDecoder(bytes.NewReader(convert[byte](message))).Decode(&values[rank]); err != nil {
			return nil, fmt.Errorf("the message of rank %d: %w", rank, err)
		}
	}
	return values, nil
}

func convert[To, From byte | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = To(v)
	}
	return converted
}
