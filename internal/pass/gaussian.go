package pass

import (
	"github.com/gmm/gmm/internal/linalg"
	"github.com/gmm/gmm/internal/special"
)

// Gaussians returns the components that score log N(x | mean, Σ), and the index of the first Σ
// that is not positive definite, or -1.
func Gaussians(means, covariances [][]float64) (components []Component, singular int) {
	for k, mean := range means {
		whiten, logDet, ok := linalg.Whiten(covariances[k], len(mean))
		if !ok {
			return nil, k
		}
		components = append(components, Component{Offset: -(logDet + float64(len(mean))*special.Log2Pi) / 2, Mean: mean, Whiten: whiten})
	}
	return components, -1
}
