package engine

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJournalStopsGrowingAtItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	for _, recorded := range []int{0, 3, 3} {
		var causes []error
		j, err := openJournal(path, nil, 2500, func(cause error) { causes = append(causes, cause) })
		require.NoError(t, err)
		assert.Len(t, j.records, recorded)
		for i := range 10 {
			j.put(digest{byte(recorded), byte(i)}, make([]byte, 1000))
		}
		require.Len(t, causes, 1)
		assert.ErrorContains(t, causes[0], "limit")
		require.NoError(t, j.file.Close())
	}
}
