package manifest

// ReadWithLongSize is Read with a size of the test's own past which a list counts as long.
var ReadWithLongSize = read
