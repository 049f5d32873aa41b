package modelfile

import (
	"slices"

	"github.com/gmm/gmm/fit"
)

// A move is fit.Move as it is stored.
type move struct {
	Iteration  int          `json:"iteration"`
	Kind       fit.MoveKind `json:"kind"`
	Components int          `json:"components"`
}

// A diagnostic is fit.Warning as it is stored.
type diagnostic struct {
	Kind       fit.WarningKind `json:"kind"`
	Columns    []int           `json:"columns,omitempty"`
	Components []int           `json:"components,omitempty"`
	Text       string          `json:"text"`
}

// encodeRun lays out how the fit went. Each warning is there as a sentence, and in its parts.
func encodeRun(outcome *fit.Outcome, columns []string) fields {
	var warnings, diagnostics, moves lines
	for _, w := range outcome.Warnings {
		warnings, diagnostics = append(warnings, w.Describe(columns)), append(diagnostics, diagnostic(w))
	}
	for _, m := range outcome.Moves {
		moves = append(moves, move(m))
	}
	return fields{
		when(outcome.WeightScale != 0, "weight_scale", outcome.WeightScale),
		{"iterations", len(outcome.Trace)},
		{"converged", outcome.Status == fit.Converged},
		{"warnings", warnings},
		{"diagnostics", diagnostics},
		{"moves", moves},
		{"trace", outcome.Trace},
	}
}

func decodeRun(o object, outcome *fit.Outcome) {
	outcome.WeightScale, outcome.Trace = optional(o, "weight_scale", o.positive), o.list("trace")
	if n := o.count("iterations"); n != len(outcome.Trace) {
		o.failf("iterations", "is %d, but the trace has %d", n, len(outcome.Trace))
	}
	outcome.Status = fit.IterationLimit
	if o.truth("converged") {
		outcome.Status = fit.Converged
	}
	for i, m := range get[[]move](o, "moves", "a list of objects with iteration, kind and components") {
		if m.Kind == "" || m.Components < 1 || m.Iteration < -1 || m.Iteration >= len(outcome.Trace) {
			o.failf("moves", "has in entry %d no kind, no components, or an iteration outside the trace", i)
		}
		outcome.Moves = append(outcome.Moves, fit.Move(m))
	}
	for i, w := range get[[]diagnostic](o, "diagnostics", "a list of objects with kind, columns, components and text") {
		if w.Text == "" || outside(w.Columns, outcome.Mixture.Dim()) || outside(w.Components, outcome.Mixture.Len()) {
			o.failf("diagnostics", "has in entry %d no text, or a column or component that the model lacks", i)
		}
		outcome.Warnings = append(outcome.Warnings, fit.Warning(w))
	}
	if n := len(get[[]string](o, "warnings", "a list of sentences")); n != len(outcome.Warnings) {
		o.failf("warnings", "has %d entries, but there are %d diagnostics", n, len(outcome.Warnings))
	}
}

func outside(indices []int, n int) bool {
	return slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= n })
}
