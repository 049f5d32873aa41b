package rows_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gmm/gmm/rows"
)

func TestAnErrorKnowsItsPlace(t *testing.T) {
	value := rows.Errorf("%v holds %q: %w", rows.Column(1), "column 1", io.EOF)
	err := fmt.Errorf("class %q: %w", "row 3", rows.Errorf("%v, %w", rows.Row(2), value))
	assert.EqualError(t, err, `class "row 3": row 3, column 2 holds "column 1": EOF`)
	assert.ErrorIs(t, err, io.EOF)

	place, ok := errors.AsType[*rows.Error](err)
	require.True(t, ok)
	assert.Equal(t, []int{2, 1}, []int{int(place.Row), int(place.Column)})

	// Users' text that looks like a place is left alone.
	assert.EqualError(t, rows.Locate(err, []string{"a", "b"}, 100), `class "row 3": row 103, column "b" holds "column 1": EOF`)
	assert.Equal(t, io.EOF, rows.Locate(io.EOF, nil, 0))
	assert.NoError(t, rows.Locate(nil, nil, 0))
}
