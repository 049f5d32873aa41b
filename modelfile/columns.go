package modelfile

import "fmt"

func checkColumns(names []string, d int) error {
	if len(names) != d {
		return fmt.Errorf("has %d names, but the means have %d columns", len(names), d)
	}
	seen := make(map[string]bool, d)
	for _, name := range names {
		if name == "" || seen[name] {
			return fmt.Errorf("has the name %.60q, but names must differ and not be empty", name)
		}
		seen[name] = true
	}
	return nil
}
