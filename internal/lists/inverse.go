package lists

// Inverse returns the place of each index in a permutation.
func Inverse(order []int) []int {
	places := make([]int, len(order))
	for place, i := range order {
		places[i] = place
	}
	return places
}
