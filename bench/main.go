// Bench times this toolkit beside scikit-learn, pandas, mclust and Armadillo, checks its
// answers against theirs and against known truths, and prints Markdown tables.
//
// Usage:
//
//	go run ./bench [flags] [SUITE...]
//
// README.md lists the suites and says how the peers are installed and timed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime/pprof"
	"slices"
	"syscall"
	"time"

	"github.com/gmm/gmm/internal/kernel"
)

// The groups of suites.
const speed, accuracy = "speed", "accuracy"

type suite struct {
	name, group, title string
	run                func(*bench)
	peers              []peer
}

var suites = []suite{
	{"iteration", speed, "An iteration, on overlapping clusters", (*bench).overlappingIterations, []peer{python, armadillo}},
	{"separated", speed, "An iteration, on separated clusters", (*bench).separatedIterations, []peer{python, armadillo}},
	{"avx2", speed, "An iteration, with both sides held to AVX2", (*bench).avx2Iterations, []peer{python, armadillo}},
	{"plain", speed, "An iteration in plain Go", (*bench).plainIterations, []peer{python, armadillo}},
	{"default", speed, "A default fit, reading included", (*bench).defaultFits, []peer{python}},
	{"real", speed, "A default fit of real tables", (*bench).realTables, []peer{python}},
	{"extremes", speed, "Many components, and heavy tails", (*bench).extremes, nil},
	{"wide", speed, "A default fit of a wide table", (*bench).wideTables, []peer{python}},
	{"select", speed, "Choosing among 14 structures and K = 1 to 9", (*bench).selection, []peer{mclust}},
	{"score", speed, "Scoring and labelling new rows", (*bench).scoring, []peer{python}},
	{"kmeans", speed, "k-means", (*bench).kMeans, []peer{python}},
	{"bootstrap", speed, "The bootstrap likelihood-ratio test", (*bench).bootstrap, []peer{mclust}},
	{"effective", speed, "The sampler's effective draws beside JAGS", (*bench).effective, nil},
	{"csv", speed, "Reading CSV", (*bench).reading, []peer{python}},
	{"scaling", speed, "Time and memory at ten times the size", (*bench).scaling, nil},
	{"stream", speed, "Streaming a large file", (*bench).streaming, nil},
	{"mpi", speed, "What a cost model for MPI needs", (*bench).messages, nil},
	{"hard", accuracy, "Hard cases", (*bench).hardCases, nil},
	{"random", accuracy, "The true K on random mixtures", (*bench).randomMixtures, nil},
	{"named", accuracy, "The true K on benchmark sets", (*bench).namedSets, nil},
	{"ari", accuracy, "Agreement with the classes of real data", (*bench).realClasses, []peer{mclust}},
	{"choices", accuracy, "What each part of auto adds", (*bench).choices, nil},
	{"optima", accuracy, "The maximum that one default EM fit reaches", (*bench).optima, []peer{python, mclust}},
	{"structures", accuracy, "All 14 structures beside mclust", (*bench).structures, []peer{mclust}},
	{"galaxies", accuracy, "A published posterior of K", (*bench).galaxies, nil},
	{"digits", accuracy, "The classifier on digits", (*bench).digits, nil},
	{"coverage", accuracy, "How often 95% intervals hold the truth", (*bench).coverage, nil},
	{"doubt", accuracy, "The posterior over K on few rows", (*bench).doubt, nil},
	{"chains", accuracy, "Agreement between runs of the sampler", (*bench).chains, nil},
	{"anomaly", accuracy, "False alarms of a 5% anomaly threshold", (*bench).falseAlarms, nil},
}

// options are the flags.
type options struct {
	peers, data string
	seed        uint64
	quick, ours bool
	match       *regexp.Regexp
	profile     string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out, log io.Writer) error {
	o, chosen, err := parse(args, log)
	if err != nil {
		return err
	}
	if _, err := kernel.Active(); err != nil {
		return err
	}
	b, err := newBench(ctx, o, out)
	if err != nil {
		return err
	}
	defer b.close()
	if o.profile != "" {
		file, err := os.Create(o.profile)
		if err != nil {
			return err
		}
		defer func() { b.ok(file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	b.heading(chosen)
	for _, s := range chosen {
		start := time.Now()
		b.say("## %s", s.title)
		s.run(b)
		if err := ctx.Err(); err != nil {
			return err
		}
		b.reportProblems()
		fmt.Fprintf(log, "bench: %s took %.1f s\n", s.name, time.Since(start).Seconds())
	}
	if b.incomplete {
		return errors.New("the report is incomplete: see the lines marked Problem")
	}
	return nil
}

func parse(args []string, log io.Writer) (o options, chosen []suite, err error) {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(log)
	flags.StringVar(&o.peers, "peers", "", "the conda-forge environment with the peers is in `DIR`")
	flags.StringVar(&o.data, "data", "", "the public data sets are in `DIR`/benchmarks, DIR/bundled and DIR/real")
	flags.Uint64Var(&o.seed, "seed", 1, "draws the data and the odd shapes")
	flags.BoolVar(&o.quick, "quick", false, "use tiny sizes, to try the benchmark itself")
	flags.BoolVar(&o.ours, "ours", false, "leave the peers out")
	flags.StringVar(&o.profile, "cpuprofile", "", "write a profile of the library's side to `FILE`")
	pattern := flags.String("match", "", "run only the shapes and data sets whose names match `REGEXP`")
	flags.Usage = func() {
		fmt.Fprint(log, "Usage: go run ./bench [flags] [SUITE...]\n\nA SUITE is speed (the default), accuracy, or one of these:\n")
		for _, s := range suites {
			fmt.Fprintf(log, "  %-11s %-9s %s\n", s.name, s.group, s.title)
		}
		fmt.Fprint(log, "\nFlags:\n")
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return o, nil, err
	}
	if o.match, err = regexp.Compile(*pattern); err != nil {
		return o, nil, err
	}
	names := flags.Args()
	if len(names) == 0 {
		names = []string{speed}
	}
	for _, name := range names {
		named := slices.DeleteFunc(slices.Clone(suites), func(s suite) bool { return name != s.name && name != s.group })
		if len(named) == 0 {
			return o, nil, fmt.Errorf("there is no suite %q: -help lists them, and flags come first", name)
		}
		chosen = append(chosen, named...)
	}
	return o, chosen, nil
}
