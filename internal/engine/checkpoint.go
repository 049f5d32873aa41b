package engine

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"slices"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/pass"
	"github.com/gmm/gmm/rows"
)

// A checkpoint is a journal of the summaries of passes over the whole data, by scorer. A fit
// is deterministic, so to resume is to run it again from the start, and to find that the
// passes have been made. No state of the search has to be saved, and none can be forgotten.
type checkpoint struct {
	*journal
	path string
}

type checkpointKey struct{}

// WithCheckpoint returns a context in which Solve keeps the control's checkpoint, if it has
// one, and a function to call when the fit is over. The settings are all that decide the
// result, and include the control. A fit within a fit shares the outer one's checkpoint.
func WithCheckpoint(ctx context.Context, data *pass.Data, control fit.Control, settings any) (context.Context, func(), error) {
	if control.Checkpoint == "" || ctx.Value(checkpointKey{}) != nil {
		return ctx, func() {}, nil
	}
	identities, err := identify(ctx, data, control, settings)
	if err != nil {
		return nil, nil, err
	}
	c := &checkpoint{path: control.Checkpoint}
	tell := control.CheckpointStopped
	if tell == nil {
		tell = func(reason error) { log.Print(reason) }
	}
	stopped := func(cause error) {
		tell(fmt.Errorf("the checkpoint %s records no more passes, and the fit goes on: %w", c.path, cause))
	}
	if c.journal, err = openJournal(c.path, identities, fit.MaxCheckpointBytes, stopped); err != nil {
		return nil, nil, c.wrap(err)
	}
	return context.WithValue(ctx, checkpointKey{}, c), func() { _ = c.file.Close() }, nil // every write was checked
}

func (c *checkpoint) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("checkpoint %s: %w", c.path, err)
}

// identify returns the hashes of all that the summaries, and the order of the passes, depend on.
//
// The checkpoints of earlier releases must still match. So the settings keep their type's name
// and the order of their fields, and a new field is tagged omitzero.
func identify(ctx context.Context, data *pass.Data, control fit.Control, settings any) ([]identity, error) {
	processes, err := data.Exchange(nil)
	if err != nil {
		return nil, err
	}
	if len(processes) > 1 {
		return nil, errors.New("checkpoints are not supported under MPI; limit the iterations, and start the next job from the saved model")
	}
	text, err := json.Marshal(settings)
	if err != nil {
		return nil, fmt.Errorf("these settings cannot be recorded in a checkpoint: %w", err)
	}
	text = fmt.Appendf(text, "%T", settings)
	if control.Start.Model != nil {
		text = appendScorer(text, ScorerOf(control.Start.Model))
	}
	rowsHash, err := hashRows(ctx, data)
	return []identity{
		{"other data", rowsHash},
		{"other settings", sha256.Sum256(text)},
		{"another kernel than " + kernel.Name() + ", which rounds differently", sha256.Sum256([]byte(kernel.Name()))},
	}, err
}

func hashRows(ctx context.Context, data *pass.Data) (digest, error) {
	n, d := data.Dims()
	hash, block := sha256.New(), max(1, 1<<16/d)
	buffer := appendFloats(nil, float64(n), float64(d))
	var indices []int
	for first := 0; first < n; first += block {
		indices = indices[:0]
		for i := first; i < min(n, first+block); i++ {
			indices = append(indices, i)
		}
		x, weights, _, err := data.Gather(ctx, indices)
		if err != nil {
			return digest{}, err
		}
		buffer = appendFloats(appendFloats(buffer, x...), weights...)
		_, _ = hash.Write(buffer) // a hash never fails
		buffer = buffer[:0]
	}
	return digest(hash.Sum(nil)), nil
}

// lineageOf returns what tells a model with a family from any other, since a checkpoint cannot
// read its parameters: the hash of all that they were computed from.
func lineageOf(ctx context.Context, model *Model, summary *pass.Summary, previous *Model) []byte {
	if model.Scorer.Family == nil || ctx.Value(checkpointKey{}) == nil {
		return nil
	}
	source := encodeSummary(summary)
	if previous != nil {
		source = append(source, previous.lineage...)
	}
	hash := sha256.Sum256(source)
	return hash[:]
}

// summarizeOnce makes a pass over all the rows, unless the context's checkpoint has its summary.
func summarizeOnce(ctx context.Context, data *pass.Data, scorer *pass.Scorer, lineage []byte, request pass.Request) (*pass.Summary, error) {
	c, _ := ctx.Value(checkpointKey{}).(*checkpoint)
	if c == nil || scorer.Family != nil && lineage == nil {
		return data.Summarize(ctx, scorer, request)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if request.Student {
		lineage = append(slices.Clip(lineage), 't')
	}
	if request.Statistics != nil {
		lineage = fmt.Append(slices.Clip(lineage), request.Statistics.Size())
	}
	key := sha256.Sum256(append(appendScorer(fmt.Append(nil, request.Diagonal, request.LogMax, data.Weight()), scorer), lineage...))
	value, err := c.get(key)
	if err != nil {
		return nil, c.wrap(err)
	}
	_, d := data.Dims()
	if summary := decodeSummary(value, len(scorer.Components), d, request.Diagonal); summary != nil {
		return summary, nil
	}
	summary, err := data.Summarize(ctx, scorer, request)
	if err != nil {
		return nil, err
	}
	c.put(key, encodeSummary(summary))
	return summary, nil
}

func appendFloats(buffer []byte, values ...float64) []byte {
	buffer, _ = binary.Append(buffer, binary.LittleEndian, values) // which fails only for other types
	return buffer
}

func appendScorer(buffer []byte, s *pass.Scorer) []byte {
	buffer = appendFloats(fmt.Appendln(buffer, len(s.Components), s.Tails, s.Hard, s.HasNoise), s.Noise)
	for _, c := range s.Components {
		buffer = appendFloats(appendFloats(appendFloats(buffer, c.Offset, c.Dof), c.Mean...), c.Whiten...)
	}
	return appendFloats(buffer, s.NoiseLogWidths...)
}

// encodeSummary keeps only the lower triangle of a scatter, which a pass makes exactly symmetric.
func encodeSummary(s *pass.Summary) []byte {
	buffer := appendFloats(nil, s.Noise, s.LogNormalizer, s.LogMax)
	for _, m := range s.Moments {
		buffer = appendFloats(appendFloats(buffer, m.Count), m.Mean...)
		d := len(m.Mean)
		if len(m.Scatter) == d {
			buffer = appendFloats(buffer, m.Scatter...)
			continue
		}
		for i := range d {
			buffer = appendFloats(buffer, m.Scatter[i*d:i*d+i+1]...)
		}
	}
	for _, m := range s.Moments {
		buffer = appendFloats(buffer, m.Sums...)
	}
	return buffer
}

// decodeSummary returns nil unless the value is a summary of k components.
func decodeSummary(value []byte, k, d int, diagonal bool) *pass.Summary {
	stored := d * (d + 1) / 2
	if diagonal {
		stored = d
	}
	further := len(value) - 8*(3+k*(1+d+stored))
	if further < 0 || further%(8*k) != 0 {
		return nil
	}
	take := func(dst []float64) []float64 {
		n, _ := binary.Decode(value, binary.LittleEndian, dst) // the length has been checked
		value = value[n:]
		return dst
	}
	totals := take(make([]float64, 3))
	summary := &pass.Summary{Noise: totals[0], LogNormalizer: totals[1], LogMax: totals[2]}
	for range k {
		head := take(make([]float64, 1+d))
		m := rows.MomentsOf(head[1:], head[0], diagonal)
		if diagonal {
			take(m.Scatter)
		} else {
			for i := range d {
				take(m.Scatter[i*d : i*d+i+1])
			}
			linalg.Mirror(m.Scatter, d)
		}
		summary.Moments = append(summary.Moments, m)
	}
	for c := 0; further > 0 && c < k; c++ {
		summary.Moments[c].Sums = take(make([]float64, further/8/k))
	}
	return summary
}
