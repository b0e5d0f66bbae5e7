package law

import (
	"math/rand/v2"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// Placement returns a random valid placement.
func Placement(g *tolerationtest.Generator) patch.Placement {
	return patch.PlacementOf(g.PodSpec())
}

// Change returns a random change: an addition, a removal of some of what is
// there, or a rearrangement. It does the same each time that it is called.
func Change(g *tolerationtest.Generator, seed uint64) patch.Change {
	added := Placement(g)
	choice := rand.New(rand.NewPCG(seed, 2)).IntN(6)

	return func(current *patch.Placement) error {
		random := rand.New(rand.NewPCG(seed, 3))
		some := current.DeepCopy()
		some.Tolerations = slices.DeleteFunc(some.Tolerations, func(corev1.Toleration) bool {
			return random.IntN(3) == 0
		})

		switch choice {
		case 0:
			return patch.Remove(*some)(current)
		case 1:
			// New entries go before old ones, and the first half of the list is shuffled.
			current.Tolerations = append(added.DeepCopy().Tolerations, some.Tolerations...)
			random.Shuffle(len(current.Tolerations)/2, reflect.Swapper(current.Tolerations))
			current.NodeSelector = added.NodeSelector
			current.NodeAffinity = added.NodeAffinity
			return nil
		case 2:
			// Fields go from within entries that stay.
			for i := range current.Tolerations {
				current.Tolerations[i].Effect = ""
				current.Tolerations[i].TolerationSeconds = nil
			}
			current.NodeSelector = nil
			return nil
		default:
			return patch.Add(added)(current)
		}
	}
}
