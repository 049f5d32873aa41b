package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/fit/option"
)

// An optionFlag is the flag of an option. It keeps its text, and hands it to any set.
type optionFlag struct {
	option.Option
	text string
	set  func(string) error
}

func (f *optionFlag) String() string { return f.text }

func (f *optionFlag) Type() string {
	if _, isSwitch := f.Field.(*bool); isSwitch {
		return "bool"
	}
	return "value"
}

func (f *optionFlag) Set(text string) error {
	if f.IsList() && f.text != "" {
		text = f.text + "," + text
	}
	if f.text = text; f.set == nil {
		return nil
	}
	return errors.Unwrap(f.set(text)) // pflag names the flag and the value itself
}

// addOption registers the flag of an option.
func addOption(flags *pflag.FlagSet, f *optionFlag, help string) {
	if f.Default != "" {
		help += fmt.Sprintf(" (default: %s)", f.Default)
	}
	flag := flags.VarPF(f, f.Name, strings.TrimPrefix(shortNames[f.Name], "-"), help)
	if f.Type() == "bool" {
		flag.NoOptDefVal = "true"
	}
}

// addSetting registers an option of the command's own, which is read into its field at once.
func addSetting(flags *pflag.FlagSet, o option.Option) {
	addOption(flags, &optionFlag{Option: o, set: o.Set}, o.Help)
}

var shortNames = map[string]string{"components": "-k", "output": "-o", "rows": "-n"}

// addControl registers one of the options of a fit.Control, for a field that is kept elsewhere.
func addControl[T any](flags *pflag.FlagSet, name string, field *T) {
	options := new(fit.Control).Options()
	o := options[slices.IndexFunc(options, func(o option.Option) bool { return o.Name == name })]
	addOption(flags, &optionFlag{Option: o, set: func(text string) error {
		err := o.Set(text)
		*field = *o.Field.(*T)
		return err
	}}, o.Help)
}

func addSeed(flags *pflag.FlagSet, seed *uint64)    { addControl(flags, "seed", seed) }
func addThreads(flags *pflag.FlagSet, threads *int) { addControl(flags, "threads", threads) }
