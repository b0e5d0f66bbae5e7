// Package owner lets several controllers each own a part of a placement, or of a Node's taints, and give it back.
//
// # Claims
//
// Each owner keeps a record in an annotation (record.go). For every entry that it wants, the record has a claim: the
// entry as "want", and what the user had in its place as "had". Say that the user has the selector disk=hdd:
//
//	step                  selector   a's claim            b's claim
//	a wants disk=ssd      disk=ssd   want ssd, had hdd
//	b wants disk=ssd      disk=ssd   want ssd, had hdd    want ssd, had hdd
//	a releases            disk=ssd                        want ssd, had hdd
//	the user sets nvme    disk=nvme                       want ssd, had hdd
//	b wants disk=ssd      disk=ssd                        want ssd, had nvme
//	b releases            disk=nvme
//
// Owners that claim one entry hold the same "had", so whichever leaves last can put it back. A claim is in force while
// the object still has the wanted entry. Once it does not, someone else has written there, and what they wrote is the
// new "had". The owner that finds this out writes it into the others' records too.
//
// Tolerations, labels, preferred terms and taints all work in this way (claim.go), and differ only in what makes two
// entries the same (rules.go).
//
// # Required affinity
//
// A required node affinity has no entries of its own, since a want is multiplied into each of the user's terms. So its
// claim has the user's whole affinity as "had" (required.go).
//
// # Sites
//
// A site is a place in an object that holds a placement, such as a pod spec. A record has separate claims for each
// (site.go). It also has the site's outline, so that the last owner leaves no empty map behind (outline.go).
//
// # Items of lists
//
// The user may insert, delete and reorder the items that hold sites. So each call first finds the items that the
// records were made for (follow.go, pairing.go): by name (path.go), or else by values that no other item had
// (marks.go).
//
// # Refusing and adopting
//
// A change that leaves the pods no node is refused (strand.go). An owner without a record can be given the claims that
// it would have if it had kept one (adopt.go).
package owner
