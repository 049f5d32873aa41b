package dataset

import (
	"fmt"
	"slices"

	"github.com/gmm/gmm/dataset/internal/format"
	"github.com/gmm/gmm/internal/lists"
)

// planFor returns the plan that reads the same columns from a later file: by name if it has
// names and the first file or the model has too, and otherwise by place.
func (s *selection) planFor(schema format.Schema, o *Options) (format.Plan, error) {
	other := newHeader(schema)
	switch {
	case s.Named && other.Named:
		return s.planByName(other)
	case other.Named && len(o.Columns) == 0 && !areDefaultNames(o.Match):
		own, err := selectColumns(schema, o)
		if err != nil {
			return format.Plan{}, err
		}
		plan := s.plan
		plan.Columns, plan.Weight, plan.Label, plan.Names = own.plan.Columns, own.plan.Weight, own.plan.Label, own.names
		return plan, nil
	}
	plan, err := s.planByPlace(other)
	if err != nil || !other.Named {
		return plan, err
	}
	names := lists.Pick(other.names, plan.Columns)
	if s.later != nil && !slices.EqualFunc(names, s.later, func(a, b string) bool { return fold(a) == fold(b) }) {
		return plan, fmt.Errorf("its columns are %s, and an earlier file's are %s; put a file with names first", list(names), list(s.later))
	}
	s.later = names
	return plan, nil
}

func (s *selection) planByName(other *header) (format.Plan, error) {
	plan, err := s.movePlan(other.names, func(j int) (int, error) {
		found, err := other.byName(s.names[j])
		if err != nil {
			return 0, fmt.Errorf("it lacks a column of the first file: %w", err)
		} else if k, _ := s.byName(other.names[found]); k != j {
			return 0, fmt.Errorf("it lacks column %s of the first file", format.Quote(s.names[j]))
		}
		return found, nil
	})
	for j, name := range other.names {
		if err == nil && s.automatic && other.Columns[j].Kind == format.Numeric && len(s.loose[fold(name)]) == 0 {
			err = s.spell.Errorf("the first file lacks its column %s; list the common ones with %s", format.Quote(name), format.OptionColumns)
		}
	}
	return plan, err
}

// planByPlace does not count index columns if the files differ in width.
func (s *selection) planByPlace(other *header) (format.Plan, error) {
	names, own, theirs := other.names, s.withoutIndex(), other.withoutIndex()
	if s.Named && len(names) == len(s.names) {
		names = s.names
	}
	return s.movePlan(names, func(j int) (int, error) {
		if len(other.names) == len(s.names) {
			return j, nil
		} else if i, found := slices.BinarySearch(own, j); found && len(own) == len(theirs) {
			return theirs[i], nil
		}
		return 0, fmt.Errorf("it has %d columns, and the first file has %d", len(other.names), len(s.names))
	})
}

func (h *header) withoutIndex() []int {
	return lists.Where(len(h.Columns), func(j int) bool { return h.Columns[j].Kind != format.Index })
}

// movePlan returns the plan for a file with these names, in which column j is at place(j).
func (s *selection) movePlan(names []string, place func(j int) (int, error)) (plan format.Plan, err error) {
	plan = s.plan
	wanted, d := append(slices.Clone(plan.Columns), plan.Weight, plan.Label), len(plan.Columns)
	for i, j := range wanted {
		if j == format.None {
			continue
		}
		if wanted[i], err = place(j); err != nil {
			return plan, err
		}
	}
	plan.Columns, plan.Weight, plan.Label, plan.Names = wanted[:d], wanted[d], wanted[d+1], names
	return plan, nil
}
