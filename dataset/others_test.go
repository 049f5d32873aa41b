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

func TestKeptColumnsAreAsWritten(t *testing.T) {
	paths := writeFiles(t, "code;a;size\n007;1,50;2,0\n", "size,a,code\n3,2,\"x,y\"\n", "a,size\n1,2\n")
	options := &Options{Match: []string{"a"}, Keep: []string{"size", "a", "code"}}
	table, err := ReadFiles(t.Context(), paths[:2], options)
	require.NoError(t, err)
	assert.Equal(t, "[a] [1.5 2]", show(table))
	assert.Equal(t, []string{"size", "a", "code"}, table.Others)
	assert.Equal(t, []string{"2,0", "1,50", "007", "3", "2", "x,y"}, table.Text)
	_, err = ReadFiles(t.Context(), paths, options)
	assert.ErrorContains(t, err, `lacks column "code"`)

	for text, want := range map[string]string{"007,1.5,2\n": "[x2 x3] [1.5 2]", "007,1.5\n": "[x1 x2] [7 1.5]"} {
		table, err := readText(t, text, Options{Match: []string{"a", "b"}, Keep: []string{"1"}})
		require.NoError(t, err)
		assert.Equal(t, want, show(table))
		assert.Equal(t, []string{"007"}, table.Text)
	}
}
