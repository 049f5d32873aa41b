package main

import (
	"context"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/dataset"
	"github.com/gmm/gmm/mixture"
	"github.com/gmm/gmm/summary"
)

func (f *selectFlags) runTest(ctx context.Context, c *console, data *dataset.Table, best *compare.Cell) (*compare.RatioTest, error) {
	if !f.test {
		return nil, nil
	}
	finish := c.follow("testing", &f.settings.Progress)
	settings := f.settings
	settings.Structures = []mixture.Structure{best.Structure}
	test, err := compare.LikelihoodRatio(ctx, data.X, data.Weights, &settings)
	if finish(); err != nil {
		return nil, err
	}
	c.warn(test.Warnings...)
	return test, nil
}

func (f *selectFlags) reportStability(ctx context.Context, c *console, data *dataset.Table) error {
	if !f.stability {
		return nil
	}
	finish := c.follow("resampling", &f.settings.Progress)
	wins, err := compare.Stability(ctx, data.X, data.Weights, &f.settings)
	if finish(); err != nil {
		return err
	}
	f.report.addAsked("stability", summary.Stability(wins))
	return nil
}

func (f *selectFlags) reportIntervals(ctx context.Context, c *console, data *dataset.Table, best *compare.Cell) error {
	if !f.intervals {
		return nil
	}
	finish := c.follow("refitting", &f.settings.Progress)
	intervals, err := compare.Intervals(ctx, data.X, data.Weights, best.Fit.Common().Mixture, &f.settings)
	if finish(); err != nil {
		return err
	}
	f.report.addAsked("intervals", summary.Intervals(intervals, data.Columns))
	c.warn(intervals.Warnings...)
	return nil
}
