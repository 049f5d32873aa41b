package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// tomlStudy is the layout of a spec. The parameters of data and methods stand beside their names.
type tomlStudy struct {
	Name        string `toml:"name"`
	Title       string `toml:"title"`
	About       string `toml:"about"`
	Question    string `toml:"question"`
	Answer      string `toml:"answer"`
	Experiments []struct {
		Name     string   `toml:"name"`
		Title    string   `toml:"title"`
		About    string   `toml:"about"`
		Seeds    *int     `toml:"seeds"`
		Seed     uint64   `toml:"seed"`
		Data     []Params `toml:"data"`
		Methods  []Params `toml:"methods"`
		Metrics  []string `toml:"metrics"`
		Baseline string   `toml:"baseline"`
		Views    []View   `toml:"views"`
	} `toml:"experiment"`
}

// Load reads a study from a TOML file. Paths in it are relative to its folder.
func Load(path string) (Study, error) {
	file, err := os.Open(path)
	if err != nil {
		return Study{}, err
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, MaxSpecBytes+1))
	if err != nil {
		return Study{}, err
	}
	study, err := parse(text, filepath.Dir(path))
	if err != nil {
		return Study{}, fmt.Errorf("%s: %w", path, err)
	}
	return study, nil
}

// Parse reads a study from TOML, and checks all of it that can be checked without the data.
func Parse(text []byte) (Study, error) { return parse(text, "") }

func parse(text []byte, dir string) (Study, error) {
	if len(text) > MaxSpecBytes {
		return Study{}, fmt.Errorf("the spec is past the limit of %d bytes", MaxSpecBytes)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err := cmp.Or(err, checkKeys(text)); err != nil {
		return Study{}, err
	}
	var file tomlStudy
	if err := toml.Unmarshal(text, &file); err != nil {
		return Study{}, locate(err)
	}
	study := Study{Name: file.Name, Title: file.Title, About: file.About, Question: file.Question, Answer: file.Answer, Dir: dir}
	for i, in := range file.Experiments {
		e := Experiment{
			Name: in.Name, Title: in.Title, About: in.About, Seed: in.Seed,
			Metrics: Metrics(in.Metrics...), Baseline: in.Baseline, Views: in.Views,
		}
		var err error
		if in.Seeds != nil {
			if e.Seeds = *in.Seeds; e.Seeds == 0 {
				err = errors.New("seeds is 0, but must be positive")
			}
		}
		for _, params := range in.Data {
			d := Data{Params: params}
			err = cmp.Or(err, take(params, "name", &d.Name), takeGrid(params, &d.Grid))
			e.Data = append(e.Data, d)
		}
		for _, params := range in.Methods {
			m := Method{Params: params}
			err = cmp.Or(err, take(params, "name", &m.Name), take(params, "focus", &m.Focus), take(params, "best", &m.Best), takeGrid(params, &m.Grid))
			e.Methods = append(e.Methods, m)
		}
		if err != nil {
			return Study{}, fmt.Errorf("experiment %s: %w", e.nameAt(i), err)
		}
		study.Experiments = append(study.Experiments, e)
	}
	_, err = newPlan([]Study{study})
	return study, err
}

// locate adds the line, and any key, to an error from the decoder.
func locate(err error) error {
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		// The decoder would go on to describe the Go type.
		if what, _, mistyped := strings.Cut(decode.Error(), " into "); mistyped && len(decode.Key()) > 0 {
			return fmt.Errorf(`line %d: %s into %s; a spec has the form seeds = 10, metrics = ["ari"], methods = [{ method = "vb" }]`,
				line, what, strings.Join(decode.Key(), "."))
		}
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

// take moves a key, if it is there, from the parameters to dst.
func take[T string | bool](params Params, key string, dst *T) error {
	value, given := params[key]
	delete(params, key)
	typed, ok := value.(T)
	if given && !ok {
		return fmt.Errorf("%s is %v, but must be a %T", key, value, typed)
	}
	*dst = typed
	return nil
}

func takeGrid(params Params, dst *Grid) error {
	value, given := params["grid"]
	if !given {
		return nil
	}
	delete(params, "grid")
	table, ok := value.(map[string]any)
	if !ok {
		return errors.New("grid must be a table of lists, as in grid.k = [1, 2, 3]")
	}
	*dst = Grid{}
	for _, key := range sortedKeys(table) {
		if (*dst)[key], ok = table[key].([]any); !ok {
			return fmt.Errorf("grid.%s must be a list of values", key)
		}
	}
	return nil
}
