package deploy

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"

	"tolerate.example/tolerate/patch"
)

// reach is how far a release looks for an object that it refers to.
type reach int

const (
	ownTree    reach = iota
	otherRoots       // those too
	// On their last try, releases do without what is not found. Flux Kustomizations
	// go first, since they may build what the others are waiting for.
	lastTryOfKustomizations
	lastTry
)

var (
	// errNotYet puts a build off until a later round.
	errNotYet   = errors.New("it may yet be built")
	errNotFound = errors.New("is not in the repository")
)

// index has the objects that were built so far, by kind and name.
type index map[string][]indexed

type indexed struct {
	node   *node
	object Object
}

func (x index) add(n *node) {
	for _, output := range n.outputs {
		for _, o := range output.Objects {
			key := o.Kind + "/" + o.Name
			x[key] = append(x[key], indexed{node: n, object: o})
		}
	}
}

// find returns the object that a release refers to. A repository may have one for each cluster or
// overlay, so the one that was built nearest to the release counts.
func (b *builder) find(n *node, release Object, want patch.Target) (Object, error) {
	var best []Object
	bestRank := 0

	for _, entry := range b.index[want.Kind+"/"+want.Name] {
		rank := b.rank(n, release, want, entry)
		if rank > bestRank {
			best, bestRank = nil, rank
		}
		if rank == bestRank && rank > 0 {
			best = append(best, entry.object)
		}
	}

	isLastTry := b.reach == lastTry || b.reach == lastTryOfKustomizations && release.Kind == "Kustomization"
	differs := func(o Object) bool { return !bytes.Equal(o.JSON, best[0].JSON) }
	switch {
	case len(best) == 0 && !isLastTry:
		return Object{}, errNotYet
	case len(best) == 0:
		return Object{}, fmt.Errorf("%s %w", want, errNotFound)
	case slices.ContainsFunc(best, differs):
		return Object{}, fmt.Errorf("there is more than one %s; verify one cluster's paths at a time", want)
	default:
		return best[0], nil
	}
}

// rank is 0 for an object that cannot be the one that is meant, and otherwise higher the nearer it is.
func (b *builder) rank(n *node, release Object, want patch.Target, entry indexed) int {
	// An object without a namespace gets one when it is applied.
	namespace := entry.object.Namespace
	if namespace != want.Namespace && namespace != "" && want.Namespace != "" {
		return 0
	}

	nearness := 1
	switch other := entry.node.tree; {
	case other == n.tree:
		nearness = 2 + commonDepth(n, entry.node)
	case b.reach == ownTree || !other.isRoot:
		return 0
	case len(other.claimants) > 0 && !slices.Contains(other.claimants, n.tree):
		// It is about to be a part of some other tree, which may be another cluster's.
		return 0
	case slices.ContainsFunc(b.index[release.Kind+"/"+release.Name], func(twin indexed) bool {
		return twin.node.tree == other && twin.object.Namespace == release.Namespace
	}):
		// A root that has the same release is for another cluster.
		return 0
	}

	if namespace == want.Namespace {
		return 2*nearness + 1
	}

	return 2 * nearness
}

// commonDepth returns the depth of the nearest node that two nodes of one tree are both at or below.
func commonDepth(a, b *node) int {
	for a != b {
		if a.depth > b.depth {
			a = a.parent
		} else {
			b = b.parent
		}
	}

	return a.depth
}

// settings are the data of a ConfigMap or a Secret.
type settings struct {
	data map[string]string
	// isUncertain is set if the keys are known, but the values are not.
	isUncertain bool
}

// findSettings returns the data of the ConfigMap or the Secret that a release refers to.
func (b *builder) findSettings(n *node, release Object, kind, name string) (settings, error) {
	o, err := b.find(n, release, patch.Target{Kind: kind, Namespace: release.Namespace, Name: name})
	if err != nil {
		return settings{}, err
	}

	var fields struct {
		Data       map[string]string `json:"data"`
		StringData map[string]string `json:"stringData"`
	}
	if err := o.decode(&fields); err != nil {
		return settings{}, err
	}

	s := settings{data: map[string]string{}, isUncertain: o.IsEncrypted || len(o.unknownVariables) > 0}
	for key, value := range fields.Data {
		s.data[key] = value
		if kind != "Secret" || s.isUncertain {
			continue
		}

		decoded, err := base64.StdEncoding.DecodeString(value)
		if err != nil {
			return settings{}, fmt.Errorf("%s: the key %s: %w", o, key, err)
		}
		s.data[key] = string(decoded)
	}
	maps.Copy(s.data, fields.StringData)

	return s, nil
}
