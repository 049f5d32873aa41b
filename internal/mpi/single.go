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
	// PMIx does not say how many there are, so the first process cannot tell that it has company.
	for _, name := range rankVariables {
		if rank, _ := strconv.Atoi(os.Getenv(name)); rank > 0 {
			return nil, fmt.Errorf("started as MPI process %d (%s is set), but built without MPI; build with -tags mpi", rank, name)
		}
	}
	return &World{size: 1}, nil
}
