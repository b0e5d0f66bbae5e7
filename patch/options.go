package patch

import "tolerate.example/tolerate/toleration"

// Options adjust the functions that take an object. A nil *Options means the defaults.
type Options struct {
	// Path leads to the map that holds the fields, as a pod spec does. A step is
	// a key, an index, or "*" for all that a list or a map has. The one step "."
	// is the top level. By default the path is found from the object's kind, or
	// else its Go type.
	Path []string

	// NoLock leaves resourceVersion out of Diff's patch, which may then
	// overwrite a concurrent change.
	NoLock bool

	// Catalog is the kinds that are known. If it is nil, they are the built-in table.
	Catalog *Catalog

	// Adopt is what an [Owner] wrote before it kept a record, so that a tool with a
	// record of its own can switch over with no restart. If the object has no record of
	// the owner, the entries of Adopt that it has count as the owner's: they stay while
	// they are wanted, and are removed once they are not. An entry with another value by
	// now is the user's. A required affinity counts if every term has been narrowed by it.
	//
	// A release deletes the record, after which Adopt counts again. So take it from the
	// old record on that very object, and delete the old record when the new one is written.
	Adopt Placement

	// AdoptTaints is Adopt for [Owner.DiffTaints].
	AdoptTaints toleration.Taints
}

// orDefaults returns the options that o stands for, which may be nil.
func (o *Options) orDefaults() Options {
	if o == nil {
		return Options{}
	}

	return *o
}
