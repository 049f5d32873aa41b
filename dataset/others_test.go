package dataset

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOtherColumnsOfText(t *testing.T) {
	paths := writeFiles(t,
		";who;b;size;a;gone\n007;\"x;\"\"y\"\"\";2,5;1,50;1;u\n;;;;;\n8;'=1;4;NA;3;v\n",
		"a,b,who,new\n5,6,z,1\n")
	table, err := ReadFiles(t.Context(), paths, &Options{Match: []string{"a", "b"}, Ignore: []string{"gone"}, KeepOthers: true})
	require.NoError(t, err)
	assert.Equal(t, "[a b] [1 2.5 3 4 5 6]", show(table))
	assert.Equal(t, []string{"", "who", "size"}, table.Others)
	assert.Equal(t, []int{2, 3, 1, 4, 0}, table.Order)
	assert.Equal(t, []string{"007", `x;"y"`, "1.50", "8", "=1", "NA", "", "z", ""}, table.Text)
	assert.Contains(t, table.Notes[0], `part1: left out the column "new"`)
}

func TestOtherColumnsOfBinaryFiles(t *testing.T) {
	table, err := Read(t.Context(), "testdata/types.parquet", &Options{Match: []string{"single"}, KeepOthers: true})
	require.NoError(t, err)
	assert.Equal(t, []string{"small", "unsigned", "money", "when", "flag", "nothing"}, table.Others)
	assert.Equal(t, []string{"-3", "4000000000", "-1.1", "2020-01-01 00:00:00", "true", "", "4", "1", "", "2020-01-01 00:00:00", "false", ""}, table.Text)
	assert.Contains(t, table.Notes[0], `left out the column "list"`)

	table, err = Read(t.Context(), "testdata/fortran.npy", &Options{Match: []string{"a"}, Columns: []string{"2"}, KeepOthers: true})
	require.NoError(t, err)
	assert.Equal(t, []string{"1", "3", "5"}, table.Text)
}
