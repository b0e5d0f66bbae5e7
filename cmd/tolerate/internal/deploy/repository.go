package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A release names a repository by its URL, and a path in it. Another repository may well have the same
// path, so that alone does not show that the release builds this one.

// errElsewhere is wrapped by the error for a path that is not in this repository.
var errElsewhere = errors.New("clone the repository that has it, and verify that")

// location is a path in a repository, as a release gives it.
type location struct {
	url  string // "" if it is not known
	path string
	// isOwn is set if the repository is this one whatever its URL, as is the one that Flux is bootstrapped from.
	isOwn bool
}

// assumption is a URL that was taken for that of a repository without a remote.
type assumption struct {
	origin   Origin
	top, url string
}

// locate returns the top of this repository, if a location is in it.
func (b *builder) locate(n *node, at location) (top string, err error) {
	top, found := b.layout.topWith(n.tree.candidate.id, at.path)
	if !found {
		return "", fmt.Errorf("the path %s is not in this repository; %w", at.path, errElsewhere)
	}
	if at.isOwn {
		return top, nil
	}
	if at.url == "" {
		n.note(n.origin.Release, "has a GitRepository that is not among the manifests; it was taken to be this one")
		return top, nil
	}

	remotes, err := remotesOf(top)
	if err != nil {
		return "", err
	}

	url := normalURL(at.url)
	if slices.Contains(remotes, url) {
		return top, nil
	}

	// Every repository has a top, so that path is no sign at all.
	switch {
	case isNamedLike(url, top, remotes):
	case len(remotes) == 0 && below(top, at.path) != top:
		n.assumed = append(n.assumed, assumption{origin: n.origin, top: top, url: url})
	default:
		return "", fmt.Errorf(
			`%s is not a remote of this clone; if it is this repository, "git remote add" it, or else %w`,
			url,
			errElsewhere,
		)
	}

	n.note(url, `was taken for this repository, which has its paths; if that is right, "git remote add" it`)

	return top, nil
}

// conflictsAmong returns a gap for each assumption if they cannot all be right.
func conflictsAmong(assumed []assumption) []Gap {
	names := map[string]map[string]bool{}
	for _, a := range assumed {
		if names[a.top] == nil {
			names[a.top] = map[string]bool{}
		}
		names[a.top][path.Base(a.url)] = true
	}

	var gaps []Gap
	for _, a := range assumed {
		if len(names[a.top]) > 1 {
			err := fmt.Errorf(
				`%s is one of several repositories that this one may be; "git remote add" the right one`,
				a.url,
			)
			gaps = append(gaps, Gap{Origin: a.origin, Err: err})
		}
	}

	return gaps
}

// remotesOf returns the URLs of a clone's remotes, in normal form. Those that are local paths say nothing.
func remotesOf(top string) ([]string, error) {
	if !isTopOfClone(top) {
		return nil, nil
	}

	config, err := readFile(filepath.Join(gitFolder(top), "config"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	var urls []string
	isRemote := false
	for line := range strings.Lines(string(config)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			isRemote = strings.HasPrefix(line, "[remote")
		}

		key, value, _ := strings.Cut(line, "=")
		value = strings.Trim(value, " \t\"")
		isLocal := !strings.Contains(value, ":") || strings.HasPrefix(value, "file:")
		if isRemote && strings.TrimSpace(key) == "url" && !isLocal {
			urls = append(urls, normalURL(value))
		}
	}

	return urls, nil
}

// gitFolder returns the folder with a clone's configuration. In a worktree or a submodule, .git is a file
// that names a folder, and in a worktree that has a file which names another.
func gitFolder(top string) string {
	follow := func(folder, file, prefix, otherwise string) string {
		text, err := readFile(filepath.Join(folder, file))
		if err != nil {
			return otherwise // it is no such file, as in a plain clone
		}

		target := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
		if filepath.IsAbs(target) {
			return target
		}

		return filepath.Join(folder, target)
	}

	own := follow(top, ".git", "gitdir:", filepath.Join(top, ".git"))

	return follow(own, "commondir", "", own)
}

// normalURL makes "host/owner/name" of each way to write a repository's URL. That also keeps
// a password out of messages.
func normalURL(url string) string {
	_, rest, hasScheme := strings.Cut(strings.ToLower(url), "://")
	if !hasScheme {
		rest = strings.Replace(strings.ToLower(url), ":", "/", 1) // as in git@host:owner/name
	}

	host, name, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndex(host, "@")+1:], ":")

	return strings.TrimSuffix(path.Join(host, name), ".git")
}
