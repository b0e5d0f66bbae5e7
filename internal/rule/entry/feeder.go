package entry

// Feeder is what last gave a flag its value. More from the same feeder adds to
// the value, and anything from another replaces it.
type Feeder int

// The feeders.
const (
	FedByDefault  Feeder = iota
	FedByText            // UnmarshalText, which kong calls for each argument, and others once
	FedByArgument        // Set
	FedNowhere           // the flag was made for a nil destination, and takes nothing
)
