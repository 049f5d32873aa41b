package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFooterSettlesARowOfTotals(t *testing.T) {
	data := tempFile(t, "sheet.csv", "a,b\n"+strings.Repeat("1,5\n2,3\n4,4\n", 4)+"28,48\n")
	refuse(t, exitFailure, "--footer 1", "fit", data)
	refuse(t, exitUsage, "want 0 or more", "fit", data, "--footer", "-1")
	assert.Contains(t, succeed(t, "fit", data, "-k", "1", "--footer", "0").stdout, "13 rows")

	_, model := fitted(t, data, "-k", "1", "--footer", "1")
	assert.Contains(t, succeed(t, "show", model).stdout, "12 rows")
	refuse(t, exitFailure, "--footer 1", "update", model, data, "-o", model)
	assert.Equal(t, 1+13, strings.Count(succeed(t, "predict", model, data).stdout, "\n"))
}

func TestACodePageNeverSwapsColumns(t *testing.T) {
	const height, weight = "\xf0\xee\xf1\xf2", "\xe2\xe5\xf1\xfb" // two words of four letters in windows-1251
	train := tempFile(t, "train.csv", height+";"+weight+"\n"+strings.Repeat("170;60\n180;85\n160;62\n-99;70\n", 3))
	refuse(t, exitFailure, "--encoding windows-1252", "fit", train)
	refuse(t, exitUsage, "--encoding must be", "fit", train, "--encoding", "ansi")
	model, path := fitted(t, train, "--method", "mle", "-k", "1", "--encoding", "cp1251", "--missing", "-99")
	assert.Equal(t, []string{"рост", "весы"}, model.Columns)

	want := succeed(t, "predict", path, tempFile(t, "clean.csv", "рост,весы\n175,70\n")).stdout
	turned := tempFile(t, "turned.csv", weight+";"+height+"\n70;175\n")
	refuse(t, exitFailure, "--encoding", "predict", path, turned)
	assert.Equal(t, want, succeed(t, "predict", path, turned, "--encoding", "cp1251").stdout)
}

func TestKeepCopiesColumnsAsTheyAreWritten(t *testing.T) {
	_, model := fitted(t, faithfulCSV, "--method", "mle", "-k", "2")
	classifier := tempFile(t, "classifier.json", "")
	succeed(t, "classify", "train", blobsFile(t, 40, 1, 2), "--label", "class", "-o", classifier)
	data := tempFile(t, "new.csv", "id,eruptions,waiting,x1,class\n007,3.60,79,1,u\n=1+1,1.8,54,2,v\n")
	for _, args := range [][]string{
		{"predict", model, data},
		{"anomaly", model, data, "--calibrate", faithfulCSV},
		{"regress", model, data, "--target", "waiting"},
		{"classify", "predict", classifier, data},
	} {
		plain := strings.Split(succeed(t, args...).stdout, "\n")
		assert.Equal(t, plain[0]+",id,eruptions\n"+plain[1]+",007,3.60\n"+plain[2]+",'=1+1,1.8\n", succeed(t, append(args, "--keep", "id,eruptions")...).stdout)
		refuse(t, exitFailure, `--keep: there is no column "who"`, append(args, "--keep", "who")...)
	}
	assert.Contains(t, succeed(t, "classify", "predict", classifier, data, "--keep", "class").stdout, "class,probability,log_density,class.1\n")
	assert.Contains(t, succeed(t, "impute", model, data, "--keep", "id").stdout, "id,eruptions,waiting\n007,3.6,79\n")
}
