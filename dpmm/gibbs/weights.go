package gibbs

// The chain has a row for each copy that a weight stands for.

func copiesOf(i int, weights []float64) int {
	if weights == nil {
		return 1
	}
	return int(weights[i])
}

// keepFirstCopies turns labels of the copies into labels of the rows.
func (r *Result) keepFirstCopies(weights []float64) {
	if weights == nil {
		return
	}
	r.Labels = firstCopies(r.Labels, weights)
	for s, labels := range r.Samples {
		r.Samples[s] = firstCopies(labels, weights)
	}
}

func firstCopies[T int | int32](labels []T, weights []float64) []T {
	first := make([]T, len(weights))
	for i, w := range weights {
		if first[i] = -1; w > 0 {
			first[i], labels = labels[0], labels[int(w):]
		}
	}
	return first
}
