package entry

// Feeder says where a command-line flag last got its value from. More from the
// same feeder is merged into the value, and anything from another replaces it.
// That is how an argument overrides a default or an environment variable.
type Feeder int

// The feeders.
const (
	FedByDefault  Feeder = iota // nothing has been given yet
	FedByText                   // UnmarshalText, which kong calls for each argument, and other libraries once
	FedByArgument               // Set
	FedNowhere                  // the flag was made for a nil destination, and takes nothing
)
