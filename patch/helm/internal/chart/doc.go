// Package chart finds the keys of a Helm chart's values that place its workloads,
// and writes them into the file that holds a user's values.
//
// A template can read any key in any way, so the package never reads one. It
// renders the chart with different values, and compares the pod specs that come out.
//
// # An example
//
// A chart makes the Deployments web and api. Each takes its own list of
// tolerations, and falls back on the global list if its own is empty:
//
//	global: {tolerations: [{key: shared, operator: Exists}]}
//	web: {tolerations: []}
//	api: {tolerations: []}
//
// The user has no values yet, and wants api to tolerate the taint gpu. [Place]
// takes five steps:
//
//  1. It renders the chart as it is (render.go), and applies the change to the
//     pod specs that are picked (podspec.go). So api should have shared and gpu,
//     and web should keep shared.
//  2. It lists the keys that may hold tolerations (keys.go): the three above, and
//     a guess at a top-level "tolerations".
//  3. It probes the keys (probe.go). That is, it adds a marker to each, which is a
//     toleration with a name of its own, and renders again. A key reaches the pod
//     specs that show its marker. The narrow keys go first: api.tolerations reaches
//     api, which loses shared, so that key hides a fallback. A later probe shows
//     that global.tolerations reaches both Deployments.
//  4. It makes a plan (plan.go), which is the fewest keys that reach what is picked
//     and nothing else. The global key also reaches web, so the plan is
//     api.tolerations, with a copy of what that hides and then gpu.
//  5. It renders the plan, and reviews it (review.go). A plan is harmful if some
//     field of a pod spec is neither what it was nor what it should be. A harmful
//     plan is never returned: the keys to blame are ruled out, and step 4 is repeated.
//     So it is if the chart refuses the plan (refusal.go), or if a workload would get
//     only a part of the change (whole.go).
//
// The [Result] has these values, and names each workload that is still not placed:
//
//	api: {tolerations: [{key: shared, operator: Exists}, {key: gpu, operator: Exists}]}
//
// It also warns of what was not seen or not tried (warnings.go), such as an upgrade
// or a probe that the chart refused, and of keys that reach no workload (elsewhere.go).
//
// If the user later takes gpu away, the plan leaves api.tolerations with the copy of
// shared. One more render shows that nothing needs it, so it is deleted (tidy.go).
//
// # The file
//
// A [Host] finds the values in a values file, a HelmRelease (flux.go), an Application
// (argo.go) or a kustomization (kustomization.go), and writes the new ones back
// (write.go). It keeps every other byte.
package chart
