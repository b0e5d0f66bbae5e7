package owner

import (
	"fmt"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
)

// checkNotStranded refuses a revision after which no node can take the pods of some place, if the owner is to blame.
// It is not to blame for a selection that stays as it is, nor for one that has no node with or without it.
func (q Request) checkNotStranded(w workload.Workload, revision workload.Revision) error {
	// An owner that selects nothing only gives back what the user had, and that must always be possible.
	if !revision.Changed() || selectsAlike(q.Want, codec.Placement{}) {
		return nil
	}

	stranded := slices.DeleteFunc(q.readingsIn(revision.Next, w.Known), func(r workload.Reading) bool {
		return !r.InForce().Unsatisfiable()
	})
	if len(stranded) == 0 {
		return nil
	}

	release := q
	release.Want = codec.Placement{}
	released, err := release.Revise(w)
	if err != nil {
		return err
	}

	now := inForceByKey(q.readingsIn(w.Root, w.Known))
	without := inForceByKey(q.readingsIn(released.Next, w.Known))
	for _, r := range stranded {
		before := now[r.Key()]
		hadNodes := !before.Unsatisfiable() || !without[r.Key()].Unsatisfiable()

		if hadNodes && !selectsAlike(before, r.InForce()) {
			return fmt.Errorf("%s: %w: no node can satisfy both what is wanted and the node selector and affinity "+
				"that the pods have; change one of them", site.Describe(r.Steps), nodeselector.ErrConflict)
		}
	}
	return nil
}

// readingsIn returns the request's places in a tree of the object, and then all of the kind's. A place that the request
// does not pick may inherit from one that it does.
func (q Request) readingsIn(root *tree.Node, kind site.Kind) []workload.Reading {
	var readings []workload.Reading
	for _, sites := range [][]site.Site{q.Sites, kind.Sites} {
		// The picked places were read already, and a fault elsewhere is not the owner's to report.
		w, _ := workload.Read(manifest.ObjectOf(root), kind, sites)
		readings = append(readings, w.Readings...)
	}
	return readings
}

func inForceByKey(readings []workload.Reading) map[string]codec.Placement {
	placements := map[string]codec.Placement{}
	for _, r := range readings {
		placements[r.Key()] = r.InForce()
	}
	return placements
}
