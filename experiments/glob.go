package experiments

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	wildcard = regexp.MustCompile(`[*?[]`)

	// tableName matches the files of a folder that are taken for data, and so not its README.
	tableName = regexp.MustCompile(`(?i)\.(csv|tsv|tab|txt|dat|npy|parquet)(\.gz)?$`)
)

// perFile returns a data set for each file, if the file of d is a folder or a pattern that has
// any, and a note for each that it leaves out. Paths begin at dir.
func (d Data) perFile(dir string) (each []Data, notes []string) {
	pattern, _ := d.Params["file"].(string)
	if pattern == "" || d.Generate != nil {
		return nil, nil
	}
	if filepath.IsAbs(pattern) {
		dir = ""
	}
	literal := func(path string) string { return wildcard.ReplaceAllString(path, "[$0]") }
	info, err := os.Stat(filepath.Join(dir, pattern))
	folder := err == nil && info.IsDir()
	if folder {
		pattern = filepath.Join(literal(pattern), "*")
	} else if err == nil {
		return nil, nil
	}
	paths, _ := filepath.Glob(filepath.Join(literal(dir), pattern)) // a bad pattern is then a missing file
	for _, path := range paths {
		name := filepath.Base(path)
		if relative, err := filepath.Rel(dir, path); err == nil && dir != "" {
			path = relative
		}
		info, err := os.Stat(filepath.Join(dir, path))
		switch {
		case strings.HasPrefix(name, "."):
		case err == nil && info.IsDir(), folder && !tableName.MatchString(name):
			notes = append(notes, fmt.Sprintf("%s is left out, since it is not named as a table is", filepath.ToSlash(path)))
		default:
			if wildcard.MatchString(filepath.Dir(pattern)) && !folder { // the base names may repeat
				name = filepath.ToSlash(path)
			}
			one := Data{Name: strings.TrimPrefix(d.Name+"/"+name, "/"), Params: maps.Clone(d.Params), Grid: d.Grid}
			one.Params["file"] = filepath.ToSlash(path)
			each = append(each, one)
		}
	}
	return each, notes
}

// expandFiles puts the files of each folder or pattern in its place, also where a view names it.
func (d *design) expandFiles() {
	var all []Data
	members := map[string][]string{}
	for _, data := range d.Data {
		each, notes := data.perFile(d.study.Dir)
		if d.notes = append(d.notes, notes...); len(each) == 0 {
			each = []Data{data}
		} else if data.Name != "" {
			members[data.Name] = collect(each, func(one Data) string { return one.Name })
		}
		all = append(all, each...)
	}
	d.Data, d.Views = all, slices.Clone(d.Views)
	for i, v := range d.Views {
		d.Views[i].Data = slices.Concat(collect(v.Data, func(name string) []string {
			if names, ok := members[name]; ok {
				return names
			}
			return []string{name}
		})...)
	}
}
