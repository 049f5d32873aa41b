package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
)

// A Description says what was read.
type Description struct {
	Columns []string // a name for each column
	Named   bool     // whether the names come from the file
	Missing int      // how many values are missing

	// With Options.KeepOthers, Others has the names of the other columns, which may be empty.
	// Order lists the columns as the file has them, by their place in Columns followed by Others.
	Others []string
	Order  []int

	// Notes tell the user what was left out, and how many values are missing.
	Notes []string
}

// finish settles, with all rows seen, which of the planned columns are kept: those that
// were asked for, or that hold a number.
func (s *scan) finish() (kept []int, _ Description, _ error) {
	t, where := &s.tally, displayName(s.paths[0])
	if len(s.paths) > 1 {
		where += " and the other files"
	}
	if t.Rows == 0 {
		return nil, Description{}, fmt.Errorf("%s: no rows of data", where)
	}
	for j, missing := range t.Missing {
		if missing < t.Rows && t.Words[j] != "" {
			return nil, Description{}, errors.New(t.Words[j])
		} else if missing < t.Rows || !s.automatic {
			kept = append(kept, j)
		}
	}
	if len(kept) == 0 {
		return nil, Description{}, fmt.Errorf("%s: %w", where, noNumbers(s.names))
	}
	for _, i := range slices.Sorted(maps.Keys(t.Endings)) {
		if err := t.Endings[i].check(); err != nil {
			return nil, Description{}, fileError(s.paths[i], err)
		}
	}
	return kept, s.describe(kept), nil
}

func (s *scan) describe(kept []int) Description {
	t, names := &s.tally, lists.Pick(s.names, s.plan.Columns)
	d := Description{Columns: lists.Pick(names, kept), Named: s.Named}
	if s.options.KeepOthers {
		d.Others, d.Order = s.describeOthers()
	}
	var text, empty, incomplete []string
	for j, name := range names {
		switch _, isKept := slices.BinarySearch(kept, j); {
		case !isKept && t.Words[j] != "":
			text = append(text, name)
		case !isKept:
			empty = append(empty, name)
		case t.Missing[j] > 0:
			d.Missing, incomplete = d.Missing+t.Missing[j], append(incomplete, name)
		}
	}
	d.Notes = slices.Concat(t.Notes, s.notes, leftOutNote(format.Text, text), leftOutNote(format.Empty, empty))
	if t.Comments > 0 {
		d.Notes = append(d.Notes, "passed over "+english.Count(t.Comments, "comment line")+" among the rows")
	}
	if t.Empty > 0 {
		d.Notes = append(d.Notes, "passed over "+english.Count(t.Empty, "empty row"))
	}
	if d.Missing > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("%s in %s %s",
			english.Count(d.Missing, "missing value"), english.Plural(len(incomplete), "column"), list(incomplete)))
	}
	return d
}

// A tally is what a scan has seen. Missing and Words follow the planned columns.
type tally struct {
	Rows, Comments, Empty int
	Missing               []int
	Words                 []string        // the error for the first word in a tentative column
	Endings               map[int]*ending // by file, of those that were read in part
	Notes                 []string
}

func (t *tally) resize(d int) {
	t.Missing, t.Words, t.Endings = make([]int, d), make([]string, d), map[int]*ending{}
}

func (t *tally) add(path string, b *format.Block) {
	t.Rows, t.Comments, t.Empty = t.Rows+b.Rows, t.Comments+b.Comments, t.Empty+b.Empty
	for row := range slices.Chunk(b.Values, len(t.Missing)) {
		for j, value := range row {
			if math.IsNaN(value) {
				t.Missing[j]++
			}
		}
	}
	for j, word := range b.Words {
		if t.Words[j] == "" {
			t.Words[j] = fileError(path, word).Error()
		}
	}
}

// merge adds the tally of the rows that follow.
func (t *tally) merge(next tally) {
	t.Rows, t.Comments, t.Empty = t.Rows+next.Rows, t.Comments+next.Comments, t.Empty+next.Empty
	for j := range t.Missing {
		t.Missing[j] += next.Missing[j]
		t.Words[j] = cmp.Or(t.Words[j], next.Words[j])
	}
	for i, end := range next.Endings {
		if t.Endings[i] == nil {
			t.Endings[i] = newEnding(len(t.Missing))
		}
		t.Endings[i].merge(end)
	}
	for _, note := range next.Notes {
		if !slices.Contains(t.Notes, note) {
			t.Notes = append(t.Notes, note)
		}
	}
}
