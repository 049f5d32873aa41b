package modelfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/gmm/gmm/classify"
	"github.com/gmm/gmm/internal/atomicfile"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// classifierMethod is the method of a file that holds a classifier.
const classifierMethod = "classify"

// A Classifier is a [classify.Classifier], with the names of the columns that it was trained on.
type Classifier struct {
	*classify.Classifier

	Columns []string // nil if they have no names
	Missing []string // the codes that marked a missing value in them
}

// LoadClassifier reads the classifier in a file.
func LoadClassifier(path string) (*Classifier, error) { return fromFile(path, ReadClassifier) }

// ReadClassifier reads a classifier. An error names the key that is at fault.
func ReadClassifier(r io.Reader) (*Classifier, error) { return read(r, decodeClassifier) }

func decodeClassifier(o object) *Classifier {
	if !isClassifier(o) {
		failf("this is not a classifier, whose \"method\" is %q", classifierMethod)
	}
	format := checkFormat(o)
	dim := o.count("dim")
	used := o.indices("used", min(dim, rows.MaxColumns))
	structure := mixture.Structure(o.text("covariance"))
	lowRank := format == densityFormat && structure == mixture.LowRankStructure
	if !lowRank && structure != mixture.Full && structure != mixture.Diagonal {
		o.failf("covariance", "is %.60q, but must be %s or %s", string(structure), mixture.Full, mixture.Diagonal)
	}
	n := len(get[[]json.RawMessage](o, "classes", "a list of objects"))
	if len(used) == 0 || n == 0 || n > classify.MaxClasses {
		o.failf("classes", "must be from 1 to %d, and \"used\" must name some column", classify.MaxClasses)
	}
	classes := make([]classify.Class, n)
	o.each("classes", n, func(k int, item object, key string) {
		class := item.object(key)
		if classes[k] = (classify.Class{Name: class.text("name"), Prior: class.number("prior")}); !lowRank {
			classes[k].Density = decodePredictive(class, structure, len(used), class.count("components"))
		}
	})
	if lowRank {
		_, components := decodeLowRank(o.object("density"), equalWeights(n), len(used), n).Parameters()
		for k := range classes {
			classes[k].LowRank = must(mixture.NewLowRank([]float64{1}, components[k:k+1], 1))
		}
	}
	return &Classifier{Columns: decodeColumns(o, dim), Missing: decodeMissing(o), Classifier: must(classify.New(classes, dim, used))}
}

func isClassifier(o object) bool { return string(o.values["method"]) == `"`+classifierMethod+`"` }

// Save writes the classifier to a file, whole or not at all.
func (c Classifier) Save(path string) error { return atomicfile.Write(path, c.Write) }

// Write writes the classifier, or nothing if it cannot be saved.
func (c Classifier) Write(w io.Writer) (err error) {
	if c.Classifier == nil {
		return errors.New("there is no classifier to save")
	}
	defer catch(&err, "cannot save the classifier: ")
	text := c.encode().marshal()
	must(ReadClassifier(bytes.NewReader(text))) // names or densities that the format cannot hold would not read back
	_, err = w.Write(append(text, '\n'))
	return err
}

func (c Classifier) encode() fields {
	format, structure, density := Format, mixture.Full, encodeLowRankClasses(c.Classes())
	if density != nil {
		format, structure = densityFormat, mixture.LowRankStructure
	} else if _, students := c.Classes()[0].Density.Parameters(); students[0].Independent {
		structure = mixture.Diagonal
	}
	var classes lines
	for _, class := range c.Classes() {
		own := fields{{"name", strings.ToValidUTF8(class.Name, "\ufffd")}, {"prior", class.Prior}}
		if density == nil {
			own = append(own, field{"components", class.Density.Len()}, field{"predictive", encodePredictive(class.Density, structure)})
		}
		classes = append(classes, own)
	}
	return fields{
		{"format", format}, {"method", classifierMethod}, {"covariance", structure.String()},
		encodeNames("columns", c.Columns), encodeNames("missing", c.Missing),
		{"dim", c.Dim()}, {"used", c.Used()}, {"classes", classes}, when(density != nil, "density", density),
	}
}
