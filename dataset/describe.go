package dataset

import (
	"cmp"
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

	// Levels has the names that the codes of each categorical column stand for, and nil for a
	// numeric one. Numbers come first, by value, then words. It is nil if all columns are numeric.
	Levels [][]string

	// With Options.Keep or KeepOthers, Others has the names of the columns in Table.Text, which may be empty.
	// Order lists the columns as the file has them, by their place in Columns followed by Others.
	Others []string
	Order  []int

	// Notes tell the user what was left out, and how many values are missing.
	Notes []string
}

// finish settles, with all rows seen, which of the planned columns are kept: those that
// were asked for, or that hold a number.
func (s *scan) finish() (kept []int, _ Description, _ error) {
	t := &s.tally
	inAll := func(err error) error {
		if len(s.paths) > 1 {
			err = fmt.Errorf("with the other files: %w", err)
		}
		return fileError(s.paths[0], err)
	}
	if t.Rows == 0 {
		return nil, Description{}, inAll(&format.Error{Problem: "no rows of data"})
	}
	if s.repeatsHeader() {
		return nil, Description{}, inAll(&format.Error{Problem: "the header comes again among the rows; remove it there"})
	}
	for j, missing := range t.Missing {
		switch c := t.Coders[j]; {
		case missing < t.Rows && t.Words[j] != nil:
			return nil, Description{}, t.Words[j]
		case c != nil && len(c.Names) > c.Given+MaxLevels:
			return nil, Description{}, inAll(s.tooManyLevels(j))
		case c != nil && len(c.Names) == 0:
			return nil, Description{}, inAll(s.spell.Errorf("%s names column %s, which is empty", format.OptionCategorical, format.Quote(s.names[s.plan.Columns[j]])))
		case missing < t.Rows || !s.automatic:
			kept = append(kept, j)
		}
	}
	if len(kept) == 0 {
		return nil, Description{}, inAll(s.noNumbers())
	}
	for _, i := range slices.Sorted(maps.Keys(t.Endings)) {
		if err := t.Endings[i].check(s.spell); err != nil {
			return nil, Description{}, fileError(s.paths[i], err)
		}
	}
	return kept, s.describe(kept), nil
}

func (s *scan) describe(kept []int) Description {
	t, names := &s.tally, lists.Pick(s.names, s.plan.Columns)
	d := Description{Columns: lists.Pick(names, kept), Named: s.Named}
	if s.options.KeepOthers || s.keep != nil {
		d.Others, d.Order = s.describeOthers()
	}
	var text, empty, incomplete []string
	for j, name := range names {
		switch _, isKept := slices.BinarySearch(kept, j); {
		case !isKept && t.Words[j] != nil:
			text = append(text, name)
		case !isKept:
			empty = append(empty, name)
		case t.Missing[j] > 0:
			d.Missing, incomplete = d.Missing+t.Missing[j], append(incomplete, name)
		}
	}
	d.Levels, d.Notes = s.describeLevels(kept)
	d.Notes = slices.Concat(t.Notes, s.notes, s.leftOutNote(format.Text, text), s.leftOutNote(format.Empty, empty), d.Notes)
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

// A tally is what a scan has seen. Missing, Words and Coders follow the planned columns.
type tally struct {
	Rows, Comments, Empty int
	Missing               []int
	Words                 map[int]*Error // for the first word in a tentative column
	Coders                map[int]*coder
	Endings               map[int]*ending // by file, of those that were read in part
	Notes                 []string
}

func (s *scan) newTally() tally {
	return tally{Missing: make([]int, len(s.plan.Columns)), Words: map[int]*Error{}, Endings: map[int]*ending{}, Coders: s.newCoders()}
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
		if t.Words[j] == nil {
			t.Words[j] = fileError(path, word)
		}
	}
}

// merge adds the tally of the rows that follow.
func (t *tally) merge(next tally) {
	t.Rows, t.Comments, t.Empty = t.Rows+next.Rows, t.Comments+next.Comments, t.Empty+next.Empty
	for j := range t.Missing {
		t.Missing[j] += next.Missing[j]
	}
	for j, word := range next.Words {
		t.Words[j] = cmp.Or(t.Words[j], word)
	}
	for j, c := range next.Coders {
		t.Coders[j].merge(c)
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
