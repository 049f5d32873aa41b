package experiments

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// mostKeys bounds the different keys of a spec. It is several times the number that mean anything.
const mostKeys = 1000

// checkKeys refuses the first key that tomlStudy lacks. The decoder cannot be left to: it takes
// Seeds for seeds, though in TOML they are two keys, and so lets one replace the other in silence.
// Its time is also quadratic in the keys of a table.
func checkKeys(text []byte) (err error) {
	var c keyChecker
	c.parser.Reset(text)
	root := &specKey{kind: reflect.TypeFor[tomlStudy](), children: map[string]*specKey{}}
	for table := root; err == nil && c.parser.NextExpression(); { // the decoder words any error of syntax
		if node := c.parser.Expression(); node.Kind == unstable.KeyValue {
			err = c.visit(table, node)
		} else {
			table, err = c.follow(root, node)
		}
	}
	return err
}

type keyChecker struct {
	parser unstable.Parser
	keys   int
}

// A specKey is a place in a spec. The tables of one list share theirs.
type specKey struct {
	path     string
	kind     reflect.Type // what its value is decoded into; nil within parameters
	children map[string]*specKey
}

// visit checks all the keys in a value, or in a key with its value.
func (c *keyChecker) visit(at *specKey, node *unstable.Node) (err error) {
	if node.Kind == unstable.KeyValue {
		if at, err = c.follow(at, node); err != nil {
			return err
		}
		node = node.Value()
	}
	for children := node.Children(); err == nil && children.Next(); {
		err = c.visit(at, children.Node())
	}
	return err
}

// follow returns the place that a dotted key leads to.
func (c *keyChecker) follow(at *specKey, node *unstable.Node) (*specKey, error) {
	for parts := node.Key(); parts.Next(); {
		name := string(parts.Node().Data)
		if at.children[name] == nil {
			err := at.add(name)
			if c.keys++; err == nil && c.keys > mostKeys {
				err = fmt.Errorf("the spec is past the limit of %d different keys", mostKeys)
			}
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", c.parser.Shape(parts.Node().Raw).Start.Line, err)
			}
		}
		at = at.children[name]
	}
	return at, nil
}

func (k *specKey) add(name string) error {
	child := &specKey{path: strings.TrimPrefix(fmt.Sprintf("%.200s.%s", k.path, name), "."), children: map[string]*specKey{}}
	if k.kind != nil && k.kind.Kind() == reflect.Struct {
		var known []string
		for field := range k.kind.Fields() {
			if known = append(known, field.Tag.Get("toml")); last(known) == name {
				child.kind = field.Type
			}
		}
		if child.kind == nil {
			return unknown("key", child.path, known)
		}
		if child.kind.Kind() == reflect.Slice {
			child.kind = child.kind.Elem()
		}
	}
	k.children[name] = child
	return nil
}
