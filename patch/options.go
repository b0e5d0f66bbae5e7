package patch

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
}

// orDefaults returns the options that o stands for, which may be nil.
func (o *Options) orDefaults() Options {
	if o == nil {
		return Options{}
	}

	return *o
}
