package experiments

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/modelfile"
)

// readOutput reads what a command wrote: a model file, or a CSV with a cluster column.
func readOutput(path string, s *Sample) (fit.Result, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (info.Size() == 0 || !info.Mode().IsRegular()) {
		return nil, errors.New("the command wrote nothing to {out}")
	}
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return nil, err
	}
	read := readClusters
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		read = readModel
	}
	result, err := read(text, s)
	if err != nil {
		return nil, fmt.Errorf("{out}: %w", err)
	}
	return result, nil
}

func readModel(text []byte, s *Sample) (fit.Result, error) {
	m, err := modelfile.Read(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	if names := s.columnNames(); m.Density().Dim() != len(names) || len(m.Columns) > 0 && !slices.Equal(m.Columns, names) {
		return nil, fmt.Errorf("the model's %d columns %.12q are not the %d of {data}, in their order", m.Density().Dim(), m.Columns, len(names))
	}
	return m.Result, nil
}

func readClusters(text []byte, _ *Sample) (fit.Result, error) {
	records, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(records) == 0 || !slices.Contains(records[0], "cluster") {
		return nil, errors.New(`it is neither a model file nor a CSV with a column "cluster"`)
	}
	column := slices.Index(records[0], "cluster")
	clusters := make(Partition, len(records)-1)
	for i, record := range records[1:] {
		value, err := strconv.ParseFloat(strings.TrimSpace(record[column]), 64)
		if err != nil || value != math.Round(value) || math.Abs(value) > math.MaxInt32 {
			return nil, fmt.Errorf("row %d: the cluster %.40q is not a whole number", i+1, record[column])
		}
		clusters[i] = int(value)
	}
	return clusters, nil
}
