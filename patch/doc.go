// Package patch reads, checks and changes where workloads run, without losing what is
// already there.
//
// A [Placement] is a pod's tolerations, node selector and node affinity, taken together.
// No patch format of Kubernetes merges tolerations: a patch that names the list replaces
// it. So this package reads the current placement first, and applies a [Change] to that.
//
// # The names that most programs need
//
// Make a change with [Add] or [Remove], and pass it to the function for what you have:
//
//   - [EditSpec] changes a PodSpec in place, and [EditObject] a whole object.
//   - [Diff] returns a patch for a live object, or nil if nothing changes.
//   - [EditYAML] changes manifests, and keeps every other byte.
//
// For example:
//
//	change := patch.Add(patch.Placement{Tolerations: toleration.MustParseList("pool=batch:NoSchedule")})
//	changed, err := patch.EditObject(deployment, change, nil)
//
// A controller needs [Owner] instead. The rest of the package is for tools that work on
// many files, or that write for other programs.
//
// # Controllers
//
// An [Owner] records which entries it has added. Pass it the whole placement that you want
// on each reconcile. Entries that you added earlier and now leave out are removed, and
// everyone else's stay. If the user has another value for one of your entries, yours
// overrides it until you leave it out. It can own some of a Node's taints in the same way.
//
//	body, err := patch.Owner("gpu.example.com").Diff(deployment, want, types.MergePatchType, nil)
//	if err != nil || body == nil {
//		return err
//	}
//	return c.Patch(ctx, deployment, client.RawPatch(types.MergePatchType, body))
//
// If Helm or server-side apply manages the workload too, a direct patch makes their next
// apply conflict. Call [Owner.Diff] in a mutating webhook then.
//
// # Manifests
//
// [Find] lists the placements in YAML or JSON manifests. [Check] gives the API server's
// verdict on them, with lines and columns.
//
// Find, Check and EditYAML are short forms of the methods of [Scope]. Use a Scope when you
// read files that you do not know. Its methods also return a [Report], which names every
// object that seems to make pods but was left alone.
//
// # Output for other tools
//
// [RenderFrom] prints a change for kubectl, kustomize, Helm or Terraform, merged with the
// current objects. If you do not have those, use [Render]. It cannot see the existing
// tolerations, and [Format.Replaces] says whether its output discards them.
//
// [EditKustomization] and [EditKustomizationFrom] keep such a patch up to date in a
// kustomization.yaml, in a Flux HelmRelease or Kustomization, or in an Argo CD Application.
//
// # Custom resources
//
// The built-in workloads and some popular custom resources are known by their kind. The
// package never guesses where another kind keeps its placement. Teach a [Catalog] the
// kind's CRD, or give the path in [Options] or in a [Target].
//
// # Errors and limits
//
// Test for these with [errors.Is] or [errors.As]:
//
//   - [*toleration.ParseError]: some text is wrong, at a line and a column.
//   - [ErrUnknownKind]: it is not known where the kind keeps its placement.
//   - [ErrNoMatch]: a target picks no workload.
//   - [ErrConflict]: an owner's placement contradicts another owner's, or the user's.
//   - [ErrImmutable]: the API server forbids the change to a live Pod or Job.
//   - [errors.ErrUnsupported]: a kind or a format cannot hold a part of the placement.
//
// Manifests may be up to 128 MiB long, and nested 200 deep. Aliases may expand a document
// at most 100-fold.
package patch
