// Package helm places a chart's workloads through its values.
//
// Charts differ in which keys they read, and in what falls back on what, so
// [Edit] finds out by experiment:
//
//  1. It renders the chart, as an install and as an upgrade, and works out what
//     the change makes of each workload.
//  2. It takes every key that may be a placement's from the chart's defaults and
//     the user's values, puts a different marker in each, and sees which
//     workload shows which. That takes up to three renders, since a part's own key
//     hides a shared one, and that a global one.
//  3. It writes the fewest keys that reach the picked workloads and no others.
//     Each starts from what was in effect, so no default or fallback is lost.
//  4. It renders the result and compares. A key that does harm is taken back,
//     and so are the keys of a workload that would get only a part of the change.
//
// That is four to eight renders for most charts, however many keys they have. The
// package does not link Helm: the caller gives a function that renders.
//
// [Sources] says which charts a file uses, for a caller that places a whole repository.
package helm
