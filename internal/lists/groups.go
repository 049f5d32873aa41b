package lists

// Groups names the group of each item by one of its members. UpTo has every item by itself.
type Groups []int

// Merge moves the group of item b into that of a.
func (g Groups) Merge(a, b int) {
	to, from := g[a], g[b]
	for i, group := range g {
		if group == from {
			g[i] = to
		}
	}
}
