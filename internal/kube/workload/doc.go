// Package workload picks the objects that place pods, reads their placements, and applies changes
// to them. Whatever edits an object does so through [Workload.Revise], and differs only in how it
// writes the result.
//
// A [Pass] is one reading of some manifests. Its [Picker] decides which objects and places are
// meant, and its [Log] keeps what is said about them:
//
//	pass, err := workload.NewPass(workload.Scope{ExcludeKinds: []string{"DaemonSet"}})
//	if err != nil {
//		return err
//	}
//	for document := range pass.Documents(file.Stream()) {
//		for revision := range pass.Revisions(document, change) {
//			// revision.Root is the object as it was, and revision.Next as it should be.
//		}
//	}
//	return pass.Err
//
// The hard part is places that inherit. Take a Workflow whose spec tolerates "batch", with a
// template that has no tolerations, and a change that adds "gpu":
//
//   - If both places are picked, only the spec is edited. The template goes on inheriting, and a
//     list of its own would hide the spec's.
//   - If the template alone is picked, the change starts from what it inherits. The template gets
//     both "batch" and "gpu".
//   - If the change would leave that template nothing, it is not made, since an empty list inherits
//     again. [Revision.Withheld] says so.
package workload
