package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const (
	sectionKey = "section"
	pageWidth  = 100
)

// endSection puts the flags that were added since the last section under a title in the help.
func endSection(flags *pflag.FlagSet, title string) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Annotations[sectionKey] == nil {
			_ = flags.SetAnnotation(flag.Name, sectionKey, []string{title}) // the flag exists
		}
	})
}

// givenIn returns the name of a flag in a section that is on the command line, or "".
func givenIn(flags *pflag.FlagSet, title string) (name string) {
	flags.Visit(func(flag *pflag.Flag) {
		if slices.Contains(flag.Annotations[sectionKey], title) {
			name = flag.Name
		}
	})
	return name
}

// flagSections returns the help on the flags, section by section.
func flagSections(flags *pflag.FlagSet) string {
	var titles []string
	sections := map[string]*pflag.FlagSet{}
	flags.VisitAll(func(flag *pflag.Flag) {
		title := cmp.Or(strings.Join(flag.Annotations[sectionKey], ""), "Flags")
		if sections[title] == nil {
			titles, sections[title] = append(titles, title), &pflag.FlagSet{}
		}
		sections[title].AddFlag(flag)
	})
	var text strings.Builder
	for _, title := range titles {
		text.WriteString(title + ":\n" + sections[title].FlagUsagesWrapped(pageWidth) + "\n")
	}
	return text.String()
}
