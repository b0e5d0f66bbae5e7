package deploy

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// IsCloneOf reports whether the repository with some top is the one at a URL, and whether there is anything
// to tell that by: its remotes, or more URLs that the caller knows it by.
func IsCloneOf(top, url string, more []string) (isClone, isKnown bool) {
	remotes, err := remotesOf(top)
	if err != nil {
		return false, true // what cannot be read is no evidence for it
	}
	for _, known := range more {
		remotes = append(remotes, normalURL(known))
	}

	if url != "" && isNamedLike(normalURL(url), top, remotes) {
		return true, true
	}

	return false, url != "" && len(remotes) > 0
}

// isNamedLike reports whether a clone's folder, or one of its remotes, has the name of the repository at a URL.
// A mirror or a fork has the same name.
func isNamedLike(url, top string, remotes []string) bool {
	hasName := func(other string) bool { return path.Base(other) == path.Base(url) }

	return slices.ContainsFunc(remotes, hasName) || hasName(strings.ToLower(filepath.ToSlash(top)))
}

// BootstrapName is what Flux calls the GitRepository that it is installed from, which so holds its manifests.
const BootstrapName = "flux-system"

// CleanPath returns a path from the top of a repository. As for Flux, no ".." leads above that.
func CleanPath(inRepository string) string {
	return cmp.Or(strings.TrimPrefix(path.Clean("/"+inRepository), "/"), ".")
}

// ChartOfArtifact returns the chart that an OCIRepository names. Helm pushes one under its name and its version.
// The version is "" for the newest.
func ChartOfArtifact(url, semver, tag, digest string) (name, version string, err error) {
	tag, _, _ = strings.Cut(tag, "@")
	version = cmp.Or(semver, tag)

	switch {
	case version == "" && digest != "":
		return "", "", errors.New("gives its chart by a digest alone; give the version as its tag too")
	case version == "latest":
		version = ""
	}

	return path.Base(url), version, nil
}
