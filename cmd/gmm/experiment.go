package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gmm/gmm/experiments"
	"github.com/gmm/gmm/experiments/studies"
	"github.com/gmm/gmm/internal/english"
)

const allStudies = "all"

func newExperimentCommand(c *console) *cobra.Command {
	var (
		settings   experiments.Settings
		dir, shard string
		template   bool
	)
	cmd := &cobra.Command{
		Use:   "experiment NAME|all|SPEC.toml... -o DIR",
		Short: "Run studies, and write a report that can be reproduced",
		Long: `Run built-in studies or your own, and write one report of them to a folder:
report.html, report.md, results.csv, figures, LaTeX tables and a manifest.

  pruning           how many components survive, and what decides it
  singularity       how plain EM's likelihood diverges, and what prevents it
  selection         how often each criterion finds the true number of clusters
  misspecification  how K grows with the rows on clusters that are not Gaussian
  starts            traces and final optima by initialisation
  kmeans            EM turning into Lloyd's algorithm
  approximation     what the variational Dirichlet process loses against Gibbs sampling
  replication       published BICs beside ours

The same command carries on after an interruption. A folder that holds other files is refused.
docs/experiments.md describes SPEC.toml.`,
		Example: `  gmm experiment all -o report
  gmm experiment selection --template > mine.toml     then edit it, and:
  gmm experiment mine.toml -o report
  gmm experiment mine.toml -o part1 --shard 1/2       and likewise part2, and then:
  gmm experiment mine.toml -o report --merge part1,part2`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case template:
				return c.printTemplate(args)
			case dir == "" || dir == standardStream:
				return usagef("give a folder for the report with -o DIR")
			case shard != "" && !parseShard(shard, &settings):
				return usagef("--shard is %q: want I/N with I from 1 to N, such as 1/4", shard)
			}
			chosen, err := loadStudies(args)
			if err != nil {
				return err
			}
			bar := c.progress("fitting")
			defer bar.finish()
			settings.Progress = func(done, total int) {
				if bar.set(done, total); done == total {
					bar.describe("writing the report")
				}
			}
			results, err := experiments.Run(cmd.Context(), dir, &settings, chosen...)
			if bar.finish(); errors.Is(err, experiments.ErrCommandsNotAllowed) {
				return usagef("%v; if you trust the spec, give --allow-commands", err)
			} else if err != nil {
				return err
			}
			return c.printRun(results, &settings, dir)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&dir, "output", "o", "", "write the report to `DIR`")
	flags.BoolVar(&template, "template", false, "print a built-in study's spec, and run nothing")
	flags.StringVar(&shard, "shard", "", "fit only share `I/N` of the cells, I from 1 to N; a last run without it writes the report")
	flags.StringSliceVar(&settings.Merge, "merge", nil, "fit nothing, and take the cells from these shards' `DIRS`")
	flags.BoolVar(&settings.AllowCommands, "allow-commands", false, "let the spec run other programs as methods, with all your rights")
	addThreads(flags, &settings.Threads)
	for _, other := range []string{"output", "shard", "merge", "allow-commands", "threads"} {
		cmd.MarkFlagsMutuallyExclusive("template", other)
	}
	cmd.MarkFlagsMutuallyExclusive("shard", "merge")
	return cmd
}

func (c *console) printTemplate(args []string) error {
	if len(args) > 1 || args[0] == allStudies {
		return usagef("a spec holds one study: give one of %s", strings.Join(studies.Names(), ", "))
	}
	spec, err := studies.Spec(args[0])
	fmt.Fprintf(c.stdout, "%s", spec)
	return usage(err)
}

// loadStudies takes each argument as a built-in study, all of them, or else a file.
func loadStudies(args []string) (chosen []experiments.Study, _ error) {
	if i := slices.Index(args, allStudies); i >= 0 {
		args = slices.Concat(args[:i], studies.Names(), args[i+1:])
	}
	for _, arg := range args {
		load := experiments.Load
		if slices.Contains(studies.Names(), arg) {
			load = studies.Get
		}
		study, err := load(arg)
		if errors.Is(err, os.ErrNotExist) && filepath.Ext(arg) == "" {
			return nil, usagef("unknown study %q: choose from %s, all, or give a TOML file", arg, strings.Join(studies.Names(), ", "))
		}
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, study)
	}
	return chosen, nil
}

func (c *console) printRun(results *experiments.Results, settings *experiments.Settings, dir string) error {
	var reused, failed int
	for _, cell := range results.Cells {
		if cell.Reused {
			reused++
		}
		if cell.Error != "" {
			failed++
		}
	}
	c.note(results.Notes...)
	c.note(fmt.Sprintf("%d cells: %d fitted now and %d reused; in %d the fit failed, which is a result", len(results.Cells), len(results.Cells)-reused, reused, failed))
	err := checkSomeCellSucceeded(results.Cells)
	if settings.Shards == 0 {
		fmt.Fprintln(c.stdout, filepath.Join(dir, "report.html"))
		return err
	}
	if err != nil { // the other shards' cells may succeed, and the merge will tell
		c.warn("in this shard, " + err.Error())
	}
	c.note(fmt.Sprintf("shard %d/%d is done; when all are, run again without --shard, or with --merge, to write the report", settings.Shard, settings.Shards))
	return nil
}

// checkSomeCellSucceeded reports the first experiment that has no result at all.
func checkSomeCellSucceeded(cells []experiments.Cell) error {
	succeeded := map[[2]string]bool{}
	for _, cell := range cells {
		if cell.Error == "" {
			succeeded[[2]string{cell.Study, cell.Experiment}] = true
		}
	}
	for _, cell := range cells {
		if !succeeded[[2]string{cell.Study, cell.Experiment}] {
			return fmt.Errorf("every cell of experiment %s failed, the first with: %s", cell.Experiment, english.Printable(cell.Error))
		}
	}
	return nil
}

// parseShard reads I/N into the settings, and reports whether it is a share.
func parseShard(text string, s *experiments.Settings) bool {
	i, n, _ := strings.Cut(text, "/")
	s.Shard, _ = strconv.Atoi(i) // 0 if it is no number
	s.Shards, _ = strconv.Atoi(n)
	return s.Shard >= 1 && s.Shard <= s.Shards
}
