package dataset

import (
	"fmt"
	"slices"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/internal/english"
	"github.com/gmm/gmm/internal/lists"
)

// planOthers plans to read as text the columns to keep, or else with KeepOthers all that have no use.
func (s *selection) planOthers(o *Options) {
	if s.plan.Verbatim = len(s.keep) > 0; !o.KeepOthers {
		s.plan.Others = s.keep
		return
	}
	used := usedBy(&s.plan)
	for j, column := range s.Columns {
		_, claimed := s.uses[j]
		if !used[j] && (slices.Contains(s.keep, j) || s.keep == nil && !claimed && !column.Opaque) {
			s.plan.Others = append(s.plan.Others, j)
		}
	}
}

func usedBy(plan *format.Plan) map[int]bool {
	used := map[int]bool{plan.Weight: true, plan.Label: true}
	for _, j := range plan.Columns {
		used[j] = true
	}
	return used
}

// alignOthers finds the first file's other columns in a file that has the given plan. It
// returns a note if some of that file's columns are then not read, and an error if it lacks one to keep.
func (s *selection) alignOthers(plan *format.Plan, in *input) (notes []string, _ error) {
	h, used := newHeader(in.Schema()), usedBy(plan)
	find := func(j int) (int, bool) {
		if s.Named && h.Named {
			found, err := h.byName(s.names[j])
			return found, err == nil
		}
		return j, len(h.names) == len(s.names) && slices.Equal(plan.Columns, s.plan.Columns)
	}
	plan.Others = nil
	for _, j := range s.plan.Others {
		found, ok := find(j)
		switch {
		case s.keep != nil && !ok:
			return nil, s.spell.Errorf("%s: it lacks column %s of the first file", format.OptionKeep, format.Quote(s.names[j]))
		case s.keep != nil && h.Columns[found].Opaque:
			return nil, s.spell.Errorf("%s: column %s cannot be written as text", format.OptionKeep, format.Quote(s.names[j]))
		case s.keep == nil && (!ok || used[found] || h.Columns[found].Opaque):
			found = format.None
		}
		plan.Others, used[found] = append(plan.Others, found), true
	}
	for j := range s.uses {
		if found, ok := find(j); ok {
			used[found] = true
		}
	}
	var lost []string
	for j, name := range h.names {
		if !used[j] {
			lost = append(lost, name)
		}
	}
	if lost == nil || s.keep != nil {
		return nil, nil
	}
	return []string{fmt.Sprintf("%s: left out the %s %s: only plain columns that the first file has are kept",
		displayName(in.name), english.Plural(len(lost), "column"), list(lost))}, nil
}

func (s *selection) describeOthers() (names []string, order []int) {
	for _, j := range s.plan.Others {
		if s.Named && s.keep == nil {
			names = append(names, s.Columns[j].Name)
		} else {
			names = append(names, s.names[j])
		}
	}
	return names, lists.Ascending(slices.Concat(s.plan.Columns, s.plan.Others))
}
