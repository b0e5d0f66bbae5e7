// Package flagvalue has what the two Flag types share.
package flagvalue

// Feeder is what last gave a flag its value. More from the same feeder adds to
// the value, and anything from another replaces it.
type Feeder int

// The feeders.
const (
	Default  Feeder = iota
	Text            // UnmarshalText, which kong calls for each argument, and others once
	Argument        // Set
	Nowhere         // the flag was made for a nil destination, and takes nothing
)
