//go:build !mpi

package mpi

import (
	"fmt"
	"os"
	"strconv"
)

// Enabled reports whether the program was built with MPI.
const Enabled = false

// Init returns a world of one process. It is an error if a launcher started several, since
// each would do the whole job.
func Init() (*World, error) {
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"} {
		if size, _ := strconv.Atoi(os.Getenv(name)); size > 1 {
			return nil, fmt.Errorf("started as one of %d MPI processes, but built without MPI; build with -tags mpi", size)
		}
	}
	return &World{size: 1}, nil
}
