// Package owner lets several controllers each own a part of a placement, or of a
// Node's taints, and give it back.
//
// Each owner keeps a record in an annotation. For every entry that it wants, the
// record has a claim: the entry, and what the user had in its place. A claim is
// in force while the object still has the wanted entry. Once it does not, someone
// else has written there, and what they wrote is the new base.
//
// Owners that claim one entry hold the same "had", so whichever leaves last can
// put it back. An owner that finds a new base writes it into the others' records.
//
// A required node affinity has no entries of its own, since a want is multiplied
// into the user's terms. Its claim has the user's whole affinity.
package owner
