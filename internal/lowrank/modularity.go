package lowrank

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gmm/gmm/internal/lists"
)

// A graph lists the links of each node. Every link is listed at both of its ends.
type graph [][]link

type link struct {
	to     int
	weight float64
}

// communities returns labels of high modularity, by the method of Blondel, Guillaume, Lambiotte
// and Lefebvre (2008): nodes move to the best community, and then communities become nodes. On the
// way back the nodes of each level may move again, which mends early mistakes, as gonum's does not.
func (g graph) communities(resolution float64) []int {
	labels := g.moveNodes(lists.UpTo(len(g)), resolution)
	groups := members(labels)
	if len(groups) == len(g) {
		return labels
	}
	coarse, t := make(graph, len(groups)), newTally(len(groups))
	for k, group := range groups {
		for _, i := range group {
			for _, l := range g[i] {
				t.add(labels[l.to], l.weight)
			}
		}
		coarse[k] = slices.Clone(t.take())
	}
	return g.moveNodes(lists.Pick(coarse.communities(resolution), labels), resolution)
}

// moveNodes gives each node in turn to the community that gains most by it, until none moves.
func (g graph) moveNodes(labels []int, resolution float64) []int {
	const mostSweeps = 20
	volumes, degrees, t := make([]float64, len(g)), make([]float64, len(g)), newTally(len(g))
	for i, links := range g {
		for _, l := range links {
			degrees[i] += l.weight
		}
		volumes[labels[i]] += degrees[i]
	}
	total := floats.Sum(degrees)
	stale := slices.Repeat([]bool{true}, len(g)) // a neighbour has moved since its last turn
	for sweep := 0; sweep < mostSweeps && slices.Contains(stale, true); sweep++ {
		for i, links := range g {
			if !stale[i] {
				continue
			}
			own := labels[i]
			stale[i], volumes[own] = false, volumes[own]-degrees[i]
			t.add(own, 0)
			for _, l := range links {
				if l.to != i {
					t.add(labels[l.to], l.weight)
				}
			}
			most := math.Inf(-1)
			for _, l := range t.take() {
				if gain := l.weight - resolution*degrees[i]*volumes[l.to]/total; gain > most {
					labels[i], most = l.to, gain
				}
			}
			if volumes[labels[i]] += degrees[i]; labels[i] != own {
				for _, l := range links {
					stale[l.to] = stale[l.to] || labels[l.to] != labels[i]
				}
			}
		}
	}
	return lists.Compact(labels)
}

// A tally sums the weights of links by where they lead.
type tally struct {
	places []int // in links, plus one
	links  []link
}

func newTally(nodes int) *tally { return &tally{places: make([]int, nodes)} }

func (t *tally) add(to int, weight float64) {
	if t.places[to] == 0 {
		t.links = append(t.links, link{to: to})
		t.places[to] = len(t.links)
	}
	t.links[t.places[to]-1].weight += weight
}

// take returns the sums, which last until the next add, and begins anew.
func (t *tally) take() []link {
	links := t.links
	for _, l := range links {
		t.places[l.to] = 0
	}
	t.links = links[:0]
	return links
}
