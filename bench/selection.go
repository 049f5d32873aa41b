package main

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/gmm/gmm/compare"
	"github.com/gmm/gmm/mixture"
)

// raceMclust saves a long run on a large problem, by keeping the thread count that won before.
func (b *bench) raceMclust(p *problem, before reading, words ...any) reading {
	if p.large() && before.taken() {
		return b.best(b.request(newContender(mclust, before.threads), words...))
	}
	return b.race(mclust, fmt.Sprint(words[0], p.size()), words...)
}

func (b *bench) selection() {
	b.say("`compare.Select` and `gmm select` beside `mclustBIC`. The first two of our times are for the same work as mclust's, " +
		"with `--no-cv --no-silhouette`; the default adds those two scores. The lower BIC is the better.")
	t := newTable("Data", "mclust", "Library", "Command", "Command at its defaults", "Its best BIC", "Our best BIC")
	rival := nothing
	for p := range b.problemsOf(
		shape{150, 4, 3, mixture.Full, touching},
		shape{150, 4, 3, mixture.Full, separated},
		shape{1000, 5, 4, mixture.Full, touching},
		shape{1000, 5, 4, mixture.Full, separated},
		shape{10_000, 4, 5, mixture.Full, touching},
	) {
		rival = b.raceMclust(p, rival, "select", dataFile)
		t.add(b.selectionRow(p.String(), p.x, rival)...)
	}
	names := []string{"iris", "faithful", "wine"}
	if b.data != "" {
		names = append(names, "diabetes", "banknote", "hepta", "tetra")
	}
	for name, set := range b.publicSets(names...) {
		n, d := set.X.Dims()
		rival = b.race(mclust, "select "+name, "select", dataFile)
		t.add(b.selectionRow(fmt.Sprintf("%s, %d × %d", name, n, d), set.X, rival)...)
	}
	b.print(t)
}

// selectionRow times the data that were last saved.
func (b *bench) selectionRow(name string, x *mat.Dense, rival reading) []string {
	ours := b.clock(func() ([]float64, error) {
		sweep, err := compare.Select(b.ctx, x, nil, &compare.Settings{NoCrossValidation: true, NoSilhouette: true})
		switch {
		case err != nil:
			return nil, err
		case sweep.Best == nil:
			return nil, errors.New("select found no sound fit of " + name)
		}
		return []float64{sweep.Best.BIC}, nil
	})
	return []string{
		name, rival.String(), ours.beside(rival),
		b.command("select", dataFile, "--no-cv", "--no-silhouette").beside(rival), b.command("select", dataFile).beside(rival),
		number("%.2f", rival.value(0)), number("%.2f", ours.value(0)),
	}
}

func (b *bench) bootstrap() {
	b.say("`compare.LikelihoodRatio` and `gmm select --test` beside `mclustBootstrapLRT`, with full covariances. Each side tests " +
		"K against K + 1 from K = 1, until a test does not reject or it has tested the true K. The times compare only if both " +
		"made as many tests. The statistic is that of the first. Each side searches for its maxima in its own way.")
	t := newTable("Rows × columns", "Replicates", "mclust", "Library", "Command", "Its tests", "Our tests", "Its statistic", "Our statistic")
	rival, replicatesFor := nothing, map[int]int{150: 999, 1000: 99, 10_000: 39}
	for p := range b.problemsOf(
		shape{150, 4, 2, mixture.Full, distinct},
		shape{1000, 3, 3, mixture.Full, touching},
		shape{10_000, 2, 2, mixture.Full, separated},
	) {
		replicates := b.size(replicatesFor[p.n], 39)
		rival = b.raceMclust(p, rival, "bootstrap", dataFile, p.structure.Code(), replicates, p.k)
		ours := b.clock(func() ([]float64, error) {
			test, err := compare.LikelihoodRatio(b.ctx, p.x, nil, &compare.BootstrapSettings{
				Settings: compare.Settings{Components: compare.Range(1, p.k+1)}, Replicates: replicates,
			})
			if err != nil {
				return nil, err
			}
			return []float64{float64(len(test.Steps)), test.Steps[0].Statistic}, nil
		})
		command := b.command("select", dataFile, "--test", "--covariance", p.structure, "-k", p.k+1,
			"--replicates", replicates, "--no-cv", "--no-silhouette")
		t.add(p.String(), fmt.Sprint(replicates), rival.String(), ours.beside(rival), command.beside(rival),
			number("%.0f", rival.value(0)), number("%.0f", ours.value(0)), number("%.2f", rival.value(1)), number("%.2f", ours.value(1)))
	}
	b.print(t)
}
