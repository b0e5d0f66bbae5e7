// Package room works out where a pod has no room, among the nodes that its
// tolerations and selectors allow. It follows five of the scheduler's filters: host
// ports, resources, bound volumes, hard topology spread, and required pod affinity
// and anti-affinity.
//
// A [Snapshot] is nodes with the pods that are on them. It answers two questions:
//
//   - [Snapshot.Obstacles] is what the scheduler would say of one pod right now.
//   - [Snapshot.Shortfall] is how many of some alike pods are sure to find no node,
//     while other pods come and go.
//
// # Only what is certain
//
// The order in which pods leave and are scheduled cannot be known. So every doubt
// goes in the pod's favour. A neighbour that may leave takes no room and blocks
// nothing, but it still counts where it helps, as the partner of an affinity does.
//
// Say that three replicas of 1 CPU each must leave their node, and that they keep
// apart by host. The other nodes are these:
//
//	a  2.5 CPU free                        two would fit, but only one may come
//	b  full, with a pod of lower priority  that pod gives way, so one may come
//	c  a fourth replica is there           none may come
//
// At most two find a node, so the shortfall is one. The two are not promised a node:
// another workload may take the room first.
package room
