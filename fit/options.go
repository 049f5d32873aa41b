package fit

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/gmm/gmm/fit/option"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/rows"
)

// maxThreads is far above the cores of any machine.
const maxThreads = 4096

// Options returns the options of every estimator that iterates to an optimum.
func (c *Control) Options() []option.Option {
	return append([]option.Option{
		option.Count(&c.MaxIterations, "max-iter", math.MaxInt32, "stop a run after `N` iterations").Or(DefaultMaxIterations).Steering(),
		option.Amount(&c.Tolerance, "tol", NoTolerance,
			"stop when under `T` nats per row are left to gain; 0 runs all of --max-iter").Or(DefaultTolerance).Steering(),
		option.Count(&c.Restarts, "restarts", MaxRestarts, "keep the best of `N` starts").Or("by the size of the data").Steering(),
		option.Choice(&c.Weighting, weightingOption, "`what` the weights are: counts, or survey for survey weights and shares",
			Counts, Survey).Or("counts if they are whole numbers").Steering(),
		option.Text(&c.Checkpoint, "checkpoint", "record the passes in this `file`, and resume from it if it exists").Steering().NotSaved(),
		option.Opaque(&c.CheckpointStopped, "checkpoint-stopped").NotSaved(),
		option.Opaque(&c.Coarse, "coarse").NotSaved(),
	}, CommonOptions(&c.Start, &c.Without, &c.Seed, &c.Threads, &c.Hook)...)
}

// CommonOptions returns those of Control's options that a sampler has too.
func CommonOptions(start *Start, without *Feature, seed *uint64, threads *int, hook *func(Progress) error) []option.Option {
	parseFeatures := func(text string) (Feature, error) { return ParseFeatures(strings.Split(text, ",")...) }
	parseSeed := func(text string) (uint64, error) {
		n, err := strconv.ParseUint(text, 0, 64)
		if err != nil {
			return 0, option.Want("a whole number, 0 or more")
		}
		return n, nil
	}
	return []option.Option{
		option.New(without, "without", withoutHelp,
			parseFeatures, Feature.String).Listing().Steering(),
		option.Opaque(&start.Model, "start"),
		option.Opaque(&start.Labels, "start-labels"),
		option.Choice(&start.Method, "start-method", "`how` starts are made: kmeans, random or ward",
			KMeans, RandomRows, Ward).Or("in turns").Steering(),
		option.New(seed, "seed", "the `number` that decides every random choice",
			parseSeed, func(n uint64) string { return strconv.FormatUint(n, 10) }).Or(0).Steering(),
		option.CountOrZero(threads, "threads", maxThreads, 0, "use `N` cores, which never changes a result").Or("all").Steering().NotSaved(),
		option.Opaque(hook, "hook").NotSaved(),
	}
}

// ComponentsOption returns the option that sets or limits the number of components.
func ComponentsOption(field *int) option.Option {
	return option.Count(field, "components", rows.MaxComponents,
		"`N` components: at most N where the method finds their number, otherwise exactly N").Or("the data decide")
}

// ComponentsOption returns the option of an estimator that finds the number of components.
func (s *Start) ComponentsOption() option.Option {
	return option.Count(&s.Components, "start-components", rows.MaxComponents, "begin with `N` components").Steering()
}

// CovarianceOption returns the option that chooses among the structures that check accepts.
// With a nil check that is all of them.
func CovarianceOption(field *mixture.Structure, check func(mixture.Structure) error) option.Option {
	return covarianceOption(field, check, false)
}

// OrLowRank is CovarianceOption for an estimator that can also fit low-rank covariances.
func OrLowRank(field *mixture.Structure, check func(mixture.Structure) error) option.Option {
	return covarianceOption(field, check, true)
}

func covarianceOption(field *mixture.Structure, check func(mixture.Structure) error, lowRank bool) option.Option {
	return option.New(field, "covariance", "the `structure`: full, tied, diag, spherical or low-rank; for mle and cem also EII to VVV",
		func(text string) (mixture.Structure, error) {
			if strings.EqualFold(text, string(mixture.LowRankStructure)) {
				if !lowRank {
					return "", errors.New("low-rank covariances are not supported by this method: use mle, vb or dpmm")
				}
				return mixture.LowRankStructure, nil
			}
			structure, err := mixture.ParseStructure(text)
			if err == nil && check != nil {
				err = check(structure)
			}
			return mixture.Structure(text), err
		}, func(s mixture.Structure) string { return string(s) }).Or("full, or low-rank if the rows are too few")
}

var withoutHelp = "switch off some `features`: " + strings.ReplaceAll(Textbook.String(), ",", ", ")
