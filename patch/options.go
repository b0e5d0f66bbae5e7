package patch

import "tolerate.example/tolerate/toleration"

// Options adjust the functions that take an object. A nil *Options means the defaults.
type Options struct {
	// Path leads to the map that holds the tolerations, such as {"spec", "template", "spec"}.
	// Each step is a key, an index, or "*" for every item of a list or a map. The path {"."} is
	// the top level. By default, the path follows from the object's kind, or else from its Go type.
	Path []string

	// NoLock leaves the resourceVersion out of a patch from [Diff]. The patch may then
	// overwrite a change that someone else made after you read the object.
	NoLock bool

	// Catalog adds custom resources to the built-in kinds. It may be nil.
	Catalog *Catalog

	// Adopt lists the entries that your controller added before it used an [Owner]. It lets
	// you switch over from a record of your own without restarting any pod.
	//
	// Adopt applies only while the object has no record of this owner. The entries of Adopt
	// that the object has then count as the owner's: they stay while you want them, and are
	// removed once you do not. An entry whose value has changed since counts as the user's.
	// A required affinity is adopted if every term has been narrowed by it.
	//
	// An owner that gives up all its entries deletes its record, and Adopt then applies again.
	// So build Adopt from your old record on the same object, and delete the old record when
	// the new one is written.
	Adopt Placement

	// AdoptTaints does for [Owner.DiffTaints] what Adopt does for a placement.
	AdoptTaints toleration.Taints
}

// orDefaults returns the options that o stands for, which may be nil.
func (o *Options) orDefaults() Options {
	if o == nil {
		return Options{}
	}

	return *o
}
