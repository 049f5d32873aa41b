package pass

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"
)

// Exchange returns the values that each process passed to the same call, in order of rank.
func (t *Data) Exchange(values []float64) ([][]float64, error) { return t.exchange(values, nil) }

// exchange is Exchange for a process that may have failed. A message ends in a flag; if
// that is set, it holds the bytes of an error, which every process returns.
func (t *Data) exchange(values []float64, failure error) ([][]float64, error) {
	if t.group == nil {
		if failure != nil {
			return nil, failure
		}
		return [][]float64{values}, nil
	}
	messages, err := t.group.AllGather(encode(values, failure))
	if failure != nil {
		return nil, failure
	}
	if err != nil {
		return nil, fmt.Errorf("exchanging with the other processes: %w", err)
	}
	parts := make([][]float64, len(messages))
	for rank, message := range messages {
		if parts[rank], err = decode(message); err != nil {
			return nil, fmt.Errorf("rank %d: %w", rank, err)
		}
	}
	return parts, nil
}

func encode(values []float64, failure error) (message []float64) {
	if failure == nil {
		return append(values[:len(values):len(values)], 0)
	}
	for _, b := range []byte(failure.Error()) {
		message = append(message, float64(b))
	}
	return append(message, 1)
}

func decode(message []float64) ([]float64, error) {
	if len(message) == 0 {
		return nil, errOutOfStep
	}
	values := message[:len(message)-1]
	if message[len(values)] == 0 {
		return values, nil
	}
	text := make([]byte, len(values))
	for i, v := range values {
		text[i] = byte(v)
	}
	return nil, errors.New(string(text))
}

var errOutOfStep = errors.New("the processes are not making the same calls")

// exchangeAlike is exchange where every process sends as many values.
func (t *Data) exchangeAlike(values []float64, failure error) ([][]float64, error) {
	parts, err := t.exchange(values, failure)
	for _, part := range parts {
		if len(part) != len(values) {
			return nil, errOutOfStep
		}
	}
	return parts, err
}

// sumOverGroup replaces values by their sum over the processes, taken in order of rank.
func (t *Data) sumOverGroup(values []float64, failure error) error {
	if t.group == nil {
		return failure
	}
	parts, err := t.exchangeAlike(values, failure)
	if err != nil {
		return err
	}
	clear(values)
	for _, part := range parts {
		floats.Add(values, part)
	}
	return nil
}

// locate finds this process's place in the whole table.
func (t *Data) locate() error {
	if t.group == nil {
		return nil
	}
	shapes, err := t.exchangeAlike([]float64{float64(t.n), float64(t.d)}, nil)
	t.total = 0
	for rank, shape := range shapes {
		if shape[1] != shapes[0][1] {
			return fmt.Errorf("rank %d has %d columns, and rank 0 has %d", rank, int(shape[1]), int(shapes[0][1]))
		}
		if rank == t.group.Rank() {
			t.first = t.total
		}
		t.total += int(shape[0])
	}
	return err
}

// poolInspections makes the weight and the columns those of the whole table.
func (t *Data) poolInspections(failure error) error {
	found := []float64{t.weight}
	for _, c := range t.columns {
		found = append(found, c.Min, c.Max, float64(c.Missing))
	}
	parts, err := t.exchangeAlike(found, failure)
	t.weight, t.columns = 0, emptyColumns(t.columns)
	for _, part := range parts {
		t.weight += part[0]
		for j := range t.columns {
			t.columns[j].merge(Column{Min: part[1+3*j], Max: part[2+3*j], Missing: int(part[3+3*j])})
		}
	}
	return err
}
