package modelfile

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// A Calibration is what mixture.Calibrate needs to make a model's anomaly detector again. It holds the
// rows themselves, since each new pattern of gaps needs them scored on its own columns.
type Calibration struct {
	HeldOut *mat.Dense
	Rate    float64
}

// encodeCalibration stores a gap as a zero, and lists its place.
func encodeCalibration(c *Calibration, d int) fields {
	if c == nil {
		return nil
	}
	if c.HeldOut == nil || c.HeldOut.RawMatrix().Cols != d || !(c.Rate > 0 && c.Rate < 1) {
		failf("a calibration needs rows of %d columns, and a rate between 0 and 1", d)
	}
	copied := mat.DenseCopyOf(c.HeldOut).RawMatrix()
	var gaps []int
	for i, x := range copied.Data {
		if math.IsNaN(x) {
			copied.Data[i], gaps = 0, append(gaps, i)
		}
	}
	return fields{{"calibration", fields{{"rate", c.Rate}, {"gaps", gaps}, {"rows", array{[]int{copied.Rows, d}, copied.Data}}}}}
}

func decodeCalibration(document object, d int) *Calibration {
	if !document.has("calibration") {
		return nil
	}
	o := document.object("calibration")
	rate, n := o.positive("rate"), max(size(o.shape("rows"))/d, 1)
	if rate >= 1 {
		o.failf("rate", "is %g, but must be below 1", rate)
	}
	values, gaps := o.numbers("rows", n, d), o.indices("gaps", n*d)
	for _, i := range gaps {
		values[i] = math.NaN()
	}
	return &Calibration{HeldOut: mat.NewDense(n, d, values), Rate: rate}
}
