package mpi

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWithoutALauncherTheWorldIsOneProcess(t *testing.T) {
	world, err := Init()
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1}, []int{world.Rank(), world.Size()})
	assert.True(t, world.Group() == nil)
	parts, err := world.AllGather([]float64{1, 2})
	require.NoError(t, err)
	assert.Equal(t, [][]float64{{1, 2}}, parts)
	assert.NoError(t, world.Finalize())
}

func TestALauncherNeedsTheBuildTag(t *testing.T) {
	if Enabled {
		t.Skip("built with MPI")
	}
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK", "PMI_RANK"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, "2")
			_, err := Init()
			assert.ErrorContains(t, err, "-tags mpi")
		})
	}
}
