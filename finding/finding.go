// Package finding lists the codes of the library's findings and warnings.
//
// Any version may reword a message, but the message's code stays the same. A
// program that acts on a finding should therefore compare the code:
//
//	for _, f := range findings {
//		if f.Code != finding.DeprecatedLabel {
//			fmt.Println(f.Message)
//		}
//	}
//
// The command prints the same codes in brackets. "tolerate check --help" lists
// the codes that a check can give, which are the ones that --ignore takes.
package finding

// What the API server would refuse or ignore. These are errors in a pod spec.
// Where it is not known that a pod gets the field, as in a chart's values, they
// are warnings. Invalid also marks text within an object that should hold a
// placement, and is passed over because it cannot be read.
const (
	Invalid        = "invalid"         // the value fails the server's validation
	WrongType      = "wrong-type"      // such as a number where a string belongs
	UnknownField   = "unknown-field"   // the field does not exist, and is probably a typo
	RepeatedField  = "repeated-field"  // one map has the field twice
	MisplacedField = "misplaced-field" // the field exists, but not at this level
)

// Tolerations that are valid, but probably not what was meant.
const (
	ToleratesEverything = "tolerates-everything" // no taint blocks the pod
	Shadowed            = "shadowed"             // an earlier entry decides the eviction time instead
	Redundant           = "redundant"            // dropping the entry changes nothing
	EmptyValue          = "empty-value"          // Equal to "", where Exists was probably meant
	LegacyMaster        = "legacy-master"        // the old master key, without the control-plane key
	SecondsOverflow     = "seconds-overflow"     // too many seconds for the eviction controller's timer
	OverwrittenSeconds  = "overwritten-seconds"  // the DaemonSet controller replaces it by one without seconds
)

// Node selectors and affinities that are valid, but probably not what was meant.
const (
	Unsatisfiable     = "unsatisfiable"      // no node can meet both the selector and the affinity
	InvalidPreference = "invalid-preference" // the scheduler cannot parse a preferred term
	AlternativeTerms  = "alternative-terms"  // each of two terms lets in the nodes that the other excludes
	DeprecatedLabel   = "deprecated-label"   // Kubernetes has renamed or dropped the label
	CoercedKey        = "coerced-key"        // YAML reads an unquoted key as another word
)

// What was passed over, and why. A check also gives UnknownKind and Variable
// as warnings.
const (
	UnknownKind = "unknown-kind" // the object seems to hold a pod spec, but its kind is not known
	NoKind      = "no-kind"      // the document has tolerations, but no kind to say whose they are
	NoSite      = "no-site"      // the object has no pod spec that is safe to create or to edit
	NoKey       = "no-key"       // no key of the chart's values reaches the workload
	Release     = "release"      // the workloads come from a chart, a remote base, a generator or other files
	Fragment    = "fragment"     // the object looks like a patch to another one
	Embedded    = "embedded"     // the workload is text within another object, such as a ConfigMap
	Encrypted   = "encrypted"    // SOPS has encrypted the object
	Finished    = "finished"     // the Pod or the Job needs no node any more
	Variable    = "variable"     // a value such as ${pool} is filled in later
	NotTaken    = "not-taken"    // the object is of a kind that is not used, cannot be read, or is given twice
	NotForPods  = "not-for-pods" // the tolerations or taints are those of devices or clusters
)

// What a change does beyond what was asked. A change can also give Shadowed and
// Unsatisfiable, and a check can also give MergedByOperator. Inherited and
// Schema also mark a change that was not made.
const (
	NarrowedDaemon   = "narrowed-daemon"    // a DaemonSet's pods will leave some nodes
	AffinityDropped  = "affinity-dropped"   // the whole required node affinity is gone
	Overwritten      = "overwritten"        // a selector's key, or a toleration's seconds, had another value
	Inherited        = "inherited"          // the field is, or may be, taken from another part of the object
	MergedByOperator = "merged-by-operator" // the kind's operator merges the field with others, or refuses the two
	Schema           = "schema"             // the kind's schema does not allow the result, or cannot hold all of it
)

// What a change to some nodes would do to a workload, beside evicting it or leaving it Pending.
const (
	StrandedLater = "stranded-later"  // its nodes are cordoned or unready now, and will not take it back afterwards
	TooLittleRoom = "too-little-room" // it competes with other workloads for less room than they need in all
	Preempts      = "preempts"        // its new pods find room only by preempting others
	BlocksDrain   = "blocks-drain"    // a budget, local data or the lack of a controller would stop the drain
	JobFails      = "job-fails"       // the evictions use up the Job's backoffLimit
	JobMayFail    = "job-may-fail"    // they count against a backoffLimit that is not known
	NoPods        = "no-pods"         // it is scaled to zero, so only its later pods are affected
)

// What may keep an edit, a patch or a chart's values from having their effect.
const (
	NoMatch       = "no-match"       // a target, or the target of a patch, selects nothing
	NoResources   = "no-resources"   // the resources that the patch is for were not found, or could not be followed
	OtherPatch    = "other-patch"    // another patch or a post-renderer places the same workloads, or could not be read
	ReplacedPatch = "replaced-patch" // the patch of an earlier run is replaced, and not added to
	NoHooks       = "no-hooks"       // the chart's hooks are not patched, or may not be
	OtherChart    = "other-chart"    // the release names another chart than the one that was rendered
	UnseenValues  = "unseen-values"  // some values, or what they make the chart render, could not be seen
	OtherKey      = "other-key"      // a key looks like a placement, but was not written
	SharedKey     = "shared-key"     // a key that was written also changes something that is no workload
	DroppedNull   = "dropped-null"   // a null in the values is lost if the release is applied client-side
)

// What may keep a plan for Open Cluster Management from having its effect.
const (
	Replaces         = "replaces"          // a patch or an annotation discards what is there
	OtherConfig      = "other-config"      // an add-on or a cluster refers to another config too
	Unreferenced     = "unreferenced"      // no add-on was given to refer to the config
	HalfPlacement    = "half-placement"    // some add-ons need both tolerations and a selector
	NeedsConversion  = "needs-conversion"  // v1beta1 needs the hub's conversion webhook
	MovesAddOns      = "moves-add-ons"     // an install namespace is set
	OperatorUnplaced = "operator-unplaced" // the klusterlet operator's own pod is placed elsewhere
)
