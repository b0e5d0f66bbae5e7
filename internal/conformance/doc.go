// Package conformance tests the library against real programs and heavy
// libraries, and benchmarks it beside its peers. It is a module of its own, so
// that importers of the library get none of its requirements.
//
// The programs come from PATH, and other projects' manifests from a folder
// "shared/public" beside the repository. A test skips if it lacks one of these,
// unless TOLERATE_CONFORMANCE is "required", as it is under .ci/run.
package conformance
