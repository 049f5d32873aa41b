package modelfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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
func ReadClassifier(r io.Reader) (*Classifier, error) {
	o, err := readObject(r)
	if err != nil {
		return nil, err
	}
	if !isClassifier(o) {
		return nil, fmt.Errorf("this is not a classifier, whose \"method\" is %q", classifierMethod)
	}
	format := checkFormat(o)
	dim := o.count("dim")
	used := o.indices("used", min(dim, rows.MaxColumns))
	structure := mixture.Structure(o.text("covariance"))
	lowRank := format == densityFormat && structure == mixture.LowRankStructure
	if !lowRank && structure != mixture.Full && structure != mixture.Diagonal {
		o.failf("covariance", "is %.60q, but must be %s or %s", string(structure), mixture.Full, mixture.Diagonal)
	}
	items := get[[]json.RawMessage](o, "classes", "a list of objects")
	if len(used) == 0 || len(items) > classify.MaxClasses {
		o.failf("classes", "must be at most %d, and \"used\" must name some column", classify.MaxClasses)
	}
	var classes []classify.Class
	for k := 0; k < len(items) && o.ok(); k++ {
		class := o.inner(fmt.Sprintf("classes[%d]", k), items[k])
		classes = append(classes, classify.Class{Name: class.text("name"), Prior: class.number("prior")})
		if !lowRank {
			classes[k].Density = decodePredictive(class, structure, len(used), class.count("components"))
		}
	}
	if lowRank {
		decodeLowRankClasses(o.object("density"), classes, len(used))
	}
	c := &Classifier{Columns: decodeColumns(o, dim), Missing: decodeMissing(o)}
	if !o.ok() {
		return nil, *o.err
	}
	if c.Classifier, err = classify.New(classes, dim, used); err != nil {
		return nil, err
	}
	return c, nil
}

func isClassifier(o object) bool { return string(o.values["method"]) == `"`+classifierMethod+`"` }

// Save writes the classifier to a file, whole or not at all.
func (c Classifier) Save(path string) error { return atomicfile.Write(path, c.Write) }

// Write writes the classifier, or nothing if it cannot be saved.
func (c Classifier) Write(w io.Writer) error {
	if c.Classifier == nil {
		return errors.New("there is no classifier to save")
	}
	var text bytes.Buffer
	document, err := c.encode()
	if err == nil {
		err = document.write(&text, "")
	}
	if err == nil { // names or densities that the format cannot hold would not read back
		_, err = ReadClassifier(bytes.NewReader(text.Bytes()))
	}
	if err != nil {
		return fmt.Errorf("cannot save the classifier: %w", err)
	}
	_, err = w.Write(append(text.Bytes(), '\n'))
	return err
}

func (c Classifier) encode() (fields, error) {
	format, structure := Format, mixture.Full
	density, err := encodeLowRankClasses(c.Classes())
	if err != nil {
		return nil, err
	} else if density != nil {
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
	document := fields{{"format", format}, {"method", classifierMethod}, {"covariance", structure.String()}}
	if columns := validNames(c.Columns); columns != nil {
		document = append(document, field{"columns", columns})
	}
	document = append(document, encodeMissing(c.Missing)...)
	return append(append(document, field{"dim", c.Dim()}, field{"used", c.Used()}, field{"classes", classes}), density...), nil
}
