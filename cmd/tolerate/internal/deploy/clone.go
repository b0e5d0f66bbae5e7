package deploy

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// IsCloneOf reports whether the repository with some top is the one at a URL, and whether there is anything
// to tell that by: its remotes, or more URLs that the caller knows it by. A mirror or a fork has the same name.
func IsCloneOf(top, url string, more []string) (isClone, isKnown bool) {
	remotes, err := remotesOf(top)
	if err != nil {
		return false, true // what cannot be read is no evidence for it
	}
	for _, known := range more {
		remotes = append(remotes, normalURL(known))
	}

	hasName := func(other string) bool { return path.Base(other) == path.Base(normalURL(url)) }
	if url != "" && (slices.ContainsFunc(remotes, hasName) || hasName(strings.ToLower(filepath.ToSlash(top)))) {
		return true, true
	}

	return false, url != "" && len(remotes) > 0
}
