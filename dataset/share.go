package dataset

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/internal/exchange"
	"github.com/gmm/gmm/internal/lists"
	"github.com/gmm/gmm/rows"
)

// A part is the stretch of a file that one process reads, as fractions of its length.
type part struct{ from, to float64 }

// shareOut lays the files end to end, and gives each process an equal run of their bytes.
// It returns nil if one process is to read everything.
func shareOut(paths []string, group rows.Group) ([]part, error) {
	if group == nil {
		return nil, nil
	}
	members, err := group.AllGather([]float64{0})
	if err != nil || len(members) == 1 {
		return nil, err
	}
	sizes, total := make([]float64, len(paths)), 0.0
	for i, path := range paths {
		info, err := os.Stat(path)
		if path == "-" || err == nil && !info.Mode().IsRegular() {
			err = errors.New("several processes can share only a regular file")
		}
		if err != nil {
			return nil, fileError(path, err)
		}
		sizes[i] = float64(max(info.Size(), 1))
		total += sizes[i]
	}
	parts, before := make([]part, len(paths)), 0.0
	for i, size := range sizes {
		boundary := func(rank int) float64 {
			return min(max((total*float64(rank)/float64(len(members))-before)/size, 0), 1)
		}
		parts[i] = part{boundary(group.Rank()), boundary(group.Rank() + 1)}
		before += size
	}
	return parts, nil
}

// A report is what one process tells the others after reading its share.
type report struct {
	Failure   *Error
	OpenQuote bool              // the failure may be only that the share was cut inside quotes
	Columns   [sha256.Size]byte // a digest of the plan
	Tally     tally
}

var errCutInQuotes = errors.New("dataset: a share ends inside quotes")

// agree has the processes of a group exchange reports. It returns the error of the lowest
// rank that has one, or else makes the scan's tally that of the whole table.
func agree(group rows.Group, s *scan, failure error) error {
	var own report
	if failure != nil {
		own.Failure, own.OpenQuote = fileError("", failure), format.IsOpenQuote(failure) && s != nil && !s.plan.NoSeeking
	} else {
		own.Tally = s.tally
		own.Columns = sha256.Sum256(fmt.Appendf(nil, "%q %v", lists.Pick(s.names, s.plan.Columns), s.plan.Categorical))
	}
	reports, err := exchange.All(group, own)
	if err != nil {
		return cmp.Or(failure, err)
	}
	for rank, r := range reports {
		switch {
		case r.OpenQuote:
			return errCutInQuotes
		case r.Failure != nil && rank == group.Rank():
			return failure
		case r.Failure != nil:
			return r.Failure
		}
	}
	whole := s.newTally()
	for rank, r := range reports {
		if r.Columns != own.Columns {
			return fmt.Errorf("%s: ranks %d and %d found different columns; all must see the same files", s.paths[0], group.Rank(), rank)
		}
		whole.merge(r.Tally)
	}
	s.tally = whole
	return nil
}
