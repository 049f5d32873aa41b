package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gmm/gmm/fit"
	"github.com/gmm/gmm/internal/kernel"
	"github.com/gmm/gmm/internal/mpi"
)

// The exit statuses.
const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

type subcommand struct {
	name string
	new  func(*console) *cobra.Command
}

// subcommands are in the order in which the help lists them.
var subcommands = []subcommand{
	{"fit", newFitCommand},
	{"predict", newPredictCommand},
	{"sample", newSampleCommand},
	{"select", newSelectCommand},
	{"plot", newPlotCommand},
	{"experiment", newExperimentCommand},
	{"show", newShowCommand},
	{"rename", newRenameCommand},
	{"diff", newDiffCommand},
	{"relate", newRelateCommand},
	{"impute", newImputeCommand},
	{"regress", newRegressCommand},
	{"marginal", newMarginalCommand},
	{"conditional", newConditionalCommand},
	{"anomaly", newAnomalyCommand},
	{"intervals", newIntervalsCommand},
	{"check", newCheckCommand},
	{"evidence", newEvidenceCommand},
	{"proportions", newProportionsCommand},
	{"classify", newClassifyCommand},
	{"update", newUpdateCommand},
}

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("flagSections", flagSections)
}

// run runs a command line and returns its exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c := newConsole(stdin, stdout, stderr)
	root := newRootCommand(c, args...)
	root.SetArgs(append([]string{}, args...)) // nil would mean os.Args
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && c.flags == nil {
		err = usageError{err}
	}

	status, message := exitSuccess, ""
	switch err = cmp.Or(err, c.stdout.err); {
	case err == nil, errors.Is(err, syscall.EPIPE):
	case ctx.Err() != nil:
		status, message = exitFailure, "interrupted"
	case errors.As(err, new(usageError)):
		status, message = exitUsage, fmt.Sprintf("%s\nRun '%s --help' for usage.", strings.TrimSpace(err.Error()), cmd.CommandPath())
	case errors.Is(err, fit.ErrAmbiguousWeights):
		status, message = exitFailure, "--"+fit.ErrAmbiguousWeights.Error() // it begins with the option's name
	default:
		status, message = exitFailure, err.Error()
	}
	return c.leave(status, message)
}

// newRootCommand makes only the sub-command that the arguments begin with, if there is one. The
// flags of all of them take longer to set up than a small fit.
func newRootCommand(c *console, args ...string) *cobra.Command {
	root := &cobra.Command{
		Use:   "gmm",
		Short: "Fit Gaussian mixtures, and put them to use",
		Long: `gmm fits Gaussian mixtures to tables of numbers, and puts them to use.

DATA is delimited text, .npy or Parquet, also under gzip; - is standard input.
Results go to standard output, and notes and errors to standard error.
The exit status is 0 on success, 1 on a failure and 2 on wrong usage.`,
		Example: `  gmm fit data.csv -o model.json       find the clusters, and how many there are
  gmm predict model.json new.csv       label and score new rows
  gmm plot model.json data.csv -o fit.svg`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Fprintln(c.stderr, cmd.UsageString())
			return usagef("a command is missing")
		},
	}
	root.SetOut(c.stdout)
	root.SetErr(c.stderr)
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), "Flags:\n{{.LocalFlags.FlagUsages", "{{flagSections .LocalFlags", 1))
	root.SetVersionTemplate("gmm {{.Version}}\n")
	root.PersistentFlags().BoolVarP(&c.quiet, "quiet", "q", false, "print no progress and no notes")
	asked := slices.IndexFunc(subcommands, func(s subcommand) bool { return len(args) > 0 && s.name == args[0] })
	for i, s := range subcommands {
		if asked < 0 || i == asked {
			root.AddCommand(s.new(c))
		}
	}
	c.prepare(root)
	return root
}

// prepare gives cmd, and the commands under it, the steps that all begin with. An error that
// comes before those is cobra's, and so one of usage.
func (c *console) prepare(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	for _, sub := range cmd.Commands() {
		c.prepare(sub)
	}
	if cmd.Args == nil && cmd.HasParent() {
		cmd.Args = checkOperands
	}
	work := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		c.flags = cmd.Flags()
		if _, err := kernel.Active(); err != nil {
			return err
		}
		if err := cmp.Or(c.join(cmd), checkNotEmpty(c.flags)); err != nil {
			return err
		}
		if err := c.checkFiles(args); err != nil {
			return err
		}
		return work(cmd, args)
	}
}

// A runFunc is what cobra calls to run a command.
type runFunc = func(*cobra.Command, []string) error

// on returns the runFunc for work on a command's operands.
func (c *console) on(work func(ctx context.Context, c *console, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error { return work(cmd.Context(), c, args) }
}

// checkNotEmpty refuses a flag with an empty value, as an unset shell variable gives. It would
// otherwise act as if it were left out.
func checkNotEmpty(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if list, ok := flag.Value.(pflag.SliceValue); flag.Value.String() == "" || ok && len(list.GetSlice()) == 0 {
			err = usagef("--%s is empty", flag.Name)
		}
	})
	return err
}

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok {
		release = cmp.Or(info.Main.Version, release)
	}
	details := []string{"kernel " + kernel.Name(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if mpi.Enabled {
		details = append(details, "MPI")
	}
	return release + ", " + strings.Join(details, ", ")
}

// A usageError is a mistake in the command line, which no data could make right.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usagef returns an error that ends the command with the status for wrong usage.
func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// usage marks err, unless it is nil, as wrong usage.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// checkOperands checks the arguments against those that a command's Use names before any flag.
// The last may end in "..." to take one or more, or be in brackets to be optional.
func checkOperands(cmd *cobra.Command, args []string) error {
	use, _, _ := strings.Cut(strings.ReplaceAll(cmd.Use, " [-", " -"), " -")
	switch names := strings.Fields(use)[1:]; {
	case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
		return fmt.Errorf("%s is missing", strings.ReplaceAll(strings.TrimSuffix(names[len(args)], "..."), "|", " or "))
	case len(args) > len(names) && !strings.Contains(use, "..."):
		return fmt.Errorf("unexpected argument %q", args[len(names)])
	}
	return nil
}
