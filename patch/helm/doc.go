// Package helm changes where a Helm chart's workloads run, by editing the chart's values.
//
// Each chart reads a pod's tolerations, node selector and node affinity (its placement)
// from different keys. This package finds those keys, and writes them into your values.
//
// # The names that most programs need
//
// Describe the chart in a [Chart], and pass it to [Edit] with a [patch.Change]:
//
//	values, report, err := helm.Edit(values, chart, patch.Add(placement), nil)
//
// The values may be a values file, a Flux HelmRelease, an Argo CD Application, or a
// kustomization with helmCharts. To find out which charts a file uses, call [Sources].
//
// A chart may have no key for one of its workloads. That is not an error, so compare
// Placed with Picked in the [Report].
//
// # Rendering
//
// The package does not link Helm. You give it a function that renders the chart, and it
// calls that function four to eight times for most charts, however many keys they have.
// The function may use Helm's Go SDK, or run "helm template" as the example of [Chart] does.
//
// # How the keys are found
//
// [Edit] does not read the chart's templates. It finds the keys by experiment:
//
//  1. It renders the chart, as an install and as an upgrade, and works out the placement
//     that each workload should have after the change.
//  2. It puts a different marker into each key that might hold a placement, and sees which
//     workload shows which marker. This takes up to three renders, because a component's
//     own key hides a shared key, and a shared key hides a global one.
//  3. It writes the fewest keys that reach the picked workloads and no others. Each key
//     starts as a copy of what was in effect, so no default or fallback is lost.
//  4. It renders the result and checks it. A key that changes more of a pod spec than you
//     asked for is left out. So are the keys of a workload that would get only a part of
//     the change.
package helm
