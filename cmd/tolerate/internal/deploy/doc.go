// Package deploy builds what a repository would deploy, by running kustomize and Helm.
//
// # Roots
//
// Every kustomization, chart and other manifest of a walk is a candidate. Building one
// gives objects, and the releases among those are built in turn, as their controllers
// would. So a candidate grows into a tree of nodes:
//
//	clusters/prod/apps.yaml       a file, with a Flux Kustomization
//	  apps/prod                   that Kustomization's build, with a HelmRelease
//	    apps/prod/db.yaml         that HelmRelease's chart, rendered and post-rendered
//
// Each node notes the files that it uses. A candidate that another tree uses is no root:
// apps/prod is deployed with the patches of the Flux Kustomization, and never without.
// Every other candidate is a root, so that no file of the walk goes unaccounted for.
//
// # What is not built
//
// Nothing is fetched, no plugin is run, and nothing is written outside of scratch folders.
// Whatever would need that, and whatever is not understood, is a [Gap].
package deploy
