package experiments

import (
	"encoding/json"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/gmm/gmm/internal/kernel"
)

const modulePath = "github.com/gmm/gmm"

// A manifest says what is needed to repeat a run. It holds no time, host or folder.
type manifest struct {
	Format   int               `json:"format"`
	Kernel   string            `json:"kernel"`
	Platform string            `json:"platform"`
	Versions map[string]string `json:"versions"`
	Commands []manifestCommand `json:"commands,omitempty"`
	Studies  []Study           `json:"spec"`
	Data     []manifestData    `json:"data"`
}

// manifestData has, for each replicate of a data set, its seed and the hash of its sample.
type manifestData struct {
	Study      string   `json:"study"`
	Experiment string   `json:"experiment"`
	Data       string   `json:"data"`
	Point      Params   `json:"point,omitempty"`
	Seeds      []uint64 `json:"seeds"`
	Hashes     []string `json:"sha256"`
}

// manifestCommand has what an outside method said of its versions, and the files that it is made of.
type manifestCommand struct {
	Study      string            `json:"study"`
	Experiment string            `json:"experiment"`
	Method     string            `json:"method"`
	Versions   []string          `json:"versions"`
	Files      map[string]string `json:"sha256"`
}

func (d *design) commands() (all []manifestCommand) {
	for method, v := range d.methods {
		if v.command == nil {
			continue
		}
		var said []string
		for i := method; i < len(d.cells); i += len(d.methods) {
			said = append(said, d.cells[i].Versions...)
		}
		all = append(all, manifestCommand{d.study.Name, d.Name, v.label(""), sortedKeys(setOf(said)), v.command.files})
	}
	return all
}

// versions returns those of Go, the main module, this one and gonum's.
func versions() map[string]string {
	found := map[string]string{"go": runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		found[info.Main.Path] = info.Main.Version
		for _, module := range info.Deps {
			if module.Path == modulePath || strings.HasPrefix(module.Path, "gonum.org/") {
				found[module.Path] = module.Version
			}
		}
	}
	delete(found, "")
	return found
}

func (p *plan) manifest() ([]byte, error) {
	m := manifest{Format: 1, Kernel: kernel.Name(), Platform: runtime.GOOS + "/" + runtime.GOARCH, Versions: versions(), Studies: p.studies}
	for _, d := range p.designs {
		m.Commands = append(m.Commands, d.commands()...)
		for i, v := range d.data {
			draws := d.draws[i*d.Seeds:][:d.Seeds]
			m.Data = append(m.Data, manifestData{
				Study: d.study.Name, Experiment: d.Name, Data: v.name, Point: v.point(),
				Seeds:  collect(draws, func(d draw) uint64 { return d.Seed }),
				Hashes: collect(draws, func(d draw) string { return d.Hash }),
			})
		}
	}
	text, err := json.MarshalIndent(m, "", "  ")
	return append(text, '\n'), err
}
