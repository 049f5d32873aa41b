package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
)

// MaxLevels is the limit on the different values of a categorical column.
const MaxLevels = 10_000

// A coder numbers the levels of one column: first those of a model, then the others as they come.
// The fields in capitals are those that processes exchange.
type coder struct {
	Names  []string
	Given  int // how many of the names are a model's
	Unseen int // how many values are none of those

	codes map[string]int
}

func newCoder(given []string) *coder {
	c := &coder{Names: slices.Clip(given), Given: len(given), codes: map[string]int{}}
	for code, name := range given {
		c.codes[name] = code
	}
	return c
}

// code returns the number of a level. A model's level is also known in another letter case, if
// that is unambiguous: R, pandas and Parquet spell TRUE in three ways.
func (c *coder) code(name string) int {
	code, known := c.codes[name]
	if known {
		return code
	}
	alike := func(level string) bool { return strings.EqualFold(level, name) }
	if code = slices.IndexFunc(c.Names[:c.Given], alike); code < 0 || slices.ContainsFunc(c.Names[code+1:c.Given], alike) {
		code, c.Names = len(c.Names), append(c.Names, name)
	}
	c.codes[name] = code
	return code
}

// merge adds the levels of the rows that follow.
func (c *coder) merge(next *coder) {
	c.Unseen += next.Unseen
	for _, name := range next.Names {
		c.code(name)
	}
}

// levels returns the names in their final order: a model's as they are, and else numbers by
// value and then words. So it does not depend on the order of the rows.
func (c *coder) levels() []string {
	if c.Given > 0 {
		return slices.Clip(c.Names)
	}
	value := func(name string) float64 {
		if x, err := strconv.ParseFloat(name, 64); err == nil {
			return x
		}
		return math.Inf(1)
	}
	return slices.SortedFunc(slices.Values(c.Names), func(a, b string) int {
		return cmp.Or(cmp.Compare(value(a), value(b)), strings.Compare(a, b))
	})
}

// newCoders returns a coder for each planned column that is categorical, by its place in the plan.
func (s *scan) newCoders() map[int]*coder {
	coders := map[int]*coder{}
	for j, categorical := range s.plan.Categorical {
		if categorical && s.options.Levels != nil {
			coders[j] = newCoder(s.options.Levels[j])
		} else if categorical {
			coders[j] = newCoder(nil)
		}
	}
	return coders
}

// encode replaces a block's own numbers for its levels by those of the scan.
func (s *scan) encode(b *format.Block) error {
	for j, names := range b.Levels {
		c := s.tally.Coders[j]
		if c == nil {
			continue
		}
		codes := make([]int, len(names))
		for i, name := range names {
			if codes[i] = c.code(name); len(c.Names) > c.Given+MaxLevels {
				return s.tooManyLevels(j)
			}
		}
		for i := j; i < len(b.Values); i += len(s.plan.Columns) {
			if math.IsNaN(b.Values[i]) {
				continue
			}
			code := codes[int(b.Values[i])]
			if b.Values[i] = float64(code); c.Given > 0 && code >= c.Given {
				if c.Unseen++; !s.options.KeepOthers {
					b.Values[i] = math.NaN()
				}
			}
		}
	}
	return nil
}

func (s *scan) tooManyLevels(j int) error {
	err := s.spell.Errorf("more than the limit of %d levels for a category; leave the column out with %s", MaxLevels, format.OptionIgnore)
	err.Column, err.Name = s.plan.Columns[j]+1, s.names[s.plan.Columns[j]]
	return err
}

// describeLevels returns the levels of the kept columns, and a note on each that has others than a model's.
func (s *scan) describeLevels(kept []int) (levels [][]string, notes []string) {
	if len(s.tally.Coders) == 0 {
		return nil, nil
	}
	levels = make([][]string, len(kept))
	for i, j := range kept {
		c := s.tally.Coders[j]
		if c == nil {
			continue
		}
		if levels[i] = c.levels(); c.Given == 0 {
			notes = append(notes, alikeNote(s.names[s.plan.Columns[j]], levels[i])...)
		}
		if c.Unseen == 0 {
			continue
		}
		notes = append(notes, fmt.Sprintf("took %s in column %s for missing, since the model has no level %s",
			english.Count(c.Unseen, "value"), format.Quote(s.names[s.plan.Columns[j]]), list(c.Names[c.Given:])))
		if !s.options.KeepOthers {
			levels[i] = levels[i][:c.Given:c.Given]
		}
	}
	return levels, notes
}

// alikeNote points out two levels that may be one, typed in two ways. They stay apart: "Aa" and
// "AA" are two genotypes.
func alikeNote(column string, levels []string) []string {
	seen := map[string]string{}
	for _, level := range levels {
		key := strings.TrimSpace(fold(level))
		if other, ok := seen[key]; ok {
			return []string{fmt.Sprintf("%s and %s are two levels of column %s", format.Quote(other), format.Quote(level), format.Quote(column))}
		}
		seen[key] = level
	}
	return nil
}

// repeatsHeader reports whether all columns are categories with their own name among other levels.
// Files were then joined with their headers, which no number shows.
func (s *scan) repeatsHeader() bool {
	for j, column := range s.plan.Columns {
		if c := s.tally.Coders[j]; c == nil || len(c.Names) < 3 || !slices.Contains(c.Names, s.Columns[column].Name) {
			return false
		}
	}
	return len(s.plan.Columns) > 1
}

// A recoding gives, by column, the final code for each that a scan handed out.
type recoding map[int][]float64

func newRecoding(coders map[int]*coder, kept []int, levels [][]string) recoding {
	r := recoding{}
	for i, j := range kept {
		if c := coders[j]; c != nil && c.Given == 0 {
			final := newCoder(levels[i])
			for _, name := range c.Names {
				r[i] = append(r[i], float64(final.codes[name]))
			}
		}
	}
	return r
}

func (r recoding) apply(values []float64, width int) {
	for j, codes := range r {
		for i := j; i < len(values); i += width {
			if !math.IsNaN(values[i]) {
				values[i] = codes[int(values[i])]
			}
		}
	}
}

// measurements returns rows with NaN in place of their codes.
func (s *scan) measurements(values []float64) []float64 {
	if len(s.tally.Coders) == 0 {
		return values
	}
	values = slices.Clone(values)
	for j := range s.tally.Coders {
		for i := j; i < len(values); i += len(s.plan.Columns) {
			values[i] = math.NaN()
		}
	}
	return values
}

// askedCategories returns the columns that Options.Categorical names, in its order.
func (s *selection) askedCategories(o *Options) ([]int, error) {
	columns, err := s.findAll(format.OptionCategorical, o.Categorical)
	for _, j := range columns {
		if use, taken := s.uses[j]; taken && use != format.OptionColumns {
			return nil, s.namedTwice(j, format.OptionCategorical, use)
		}
	}
	return columns, err
}

// unaskedCategories returns the free text columns that hold categories, if those with two levels
// or more outnumber the numeric columns. A few beside many measurements are classes or remarks.
func (s *selection) unaskedCategories() (columns []int) {
	lead := 0
	for j, column := range s.Columns {
		if _, taken := s.uses[j]; taken || slices.Contains(s.keep, j) {
			continue
		}
		if column.Levels > 0 {
			columns = append(columns, j)
		}
		if column.Levels > 1 {
			lead++
		} else if column.Kind == format.Numeric && !column.Spared {
			lead--
		}
	}
	if lead <= 0 {
		return nil
	}
	s.notes = append(s.notes, fmt.Sprintf("read the text %s %s as categories", english.Plural(len(columns), "column"), list(lists.Pick(s.names, columns))))
	return columns
}

// markCategories marks the planned columns that are read as levels.
func (s *selection) markCategories(o *Options) error {
	marks, headless := make([]bool, len(s.plan.Columns)), s.Named && o.Header == ""
	for i, j := range s.plan.Columns {
		marks[i] = s.categories[j] || o.Levels != nil && len(o.Levels[i]) > 0
		headless = headless && o.Levels != nil && slices.Contains(o.Levels[i], s.Columns[j].Name) && s.names[j] != o.Match[i]
	}
	if headless {
		return s.spell.Errorf("the names of the columns are levels of the model; give %s if the first line is data, or %s if it is not",
			format.OptionHeader.With("no"), format.OptionHeader.With("yes"))
	}
	if slices.Contains(marks, true) {
		s.plan.Categorical = marks
	}
	return nil
}
