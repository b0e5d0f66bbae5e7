package owner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// version is that of the records' format, which docs/controllers.md describes. Objects in clusters hold records, so
// the JSON of these types must not change, and that includes the order of their fields.
const version = 1

var errMalformedSite = errors.New("an item of its \"sites\" is empty, repeated or malformed")

// record is what one owner keeps in one annotation. It has either sites or taints.
type record struct {
	Version int                   `json:"version"`
	Sites   []*siteRecord         `json:"sites,omitempty"`
	Taints  []claim[corev1.Taint] `json:"taints,omitempty"`

	owner  string
	stored string // the record as it was read, but as encode spells it, so that other spacing is no change
}

// siteRecord is an owner's claims at one site.
type siteRecord struct {
	// Path has each list item's name, or else its index, in brackets.
	Path         []string                                `json:"path"`
	Tolerations  []claim[corev1.Toleration]              `json:"tolerations,omitempty"`
	NodeSelector []claim[label]                          `json:"nodeSelector,omitempty"`
	Required     *requiredClaim                          `json:"required,omitempty"`
	Preferred    []claim[corev1.PreferredSchedulingTerm] `json:"preferred,omitempty"`
	Was          outline                                 `json:"was,omitzero"`

	marks map[int]marks // of the unnamed items on the path, by the position of their step
}

func (s *siteRecord) isEmpty() bool {
	return len(s.Tolerations) == 0 && len(s.NodeSelector) == 0 && s.Required == nil && len(s.Preferred) == 0
}

// want returns what the owner has asked for. Its selector is a new map.
func (s *siteRecord) want() codec.Placement {
	var required *corev1.NodeSelector
	if s.Required != nil {
		required = s.Required.Want
	}

	return codec.Placement{
		Tolerations:  wanted(s.Tolerations),
		NodeSelector: selectorOf(wanted(s.NodeSelector)),
		NodeAffinity: term.Affinity(required, wanted(s.Preferred)),
	}
}

// wantKey is the same for two sites if the owner has asked for the same at both.
func (s *siteRecord) wantKey() string {
	want := s.want()

	fields := tree.NewMap()
	for _, f := range codec.Fields() {
		if want.Has(f) {
			fields.Add(string(f), want.Encode(f))
		}
	}
	return fields.JSON()
}

// dropRepeatedSites keeps the last of the sites with one path, which is the newest. A record that was left with a
// claim on an item's old position has two, once both lead to the item.
func (r *record) dropRepeatedSites() {
	last := map[string]*siteRecord{}
	for _, s := range r.Sites {
		last[keyOf(s.Path)] = s
	}
	r.Sites = slices.DeleteFunc(r.Sites, func(s *siteRecord) bool { return last[keyOf(s.Path)] != s })
}

// isNew reports whether the object did not have the record.
func (r *record) isNew() bool {
	return r.stored == ""
}

// encode drops the sites that claim nothing, and returns the record's JSON, or "" if no claim is left.
func (r *record) encode() (string, error) {
	r.Sites = slices.DeleteFunc(r.Sites, (*siteRecord).isEmpty)
	if len(r.Sites) == 0 && len(r.Taints) == 0 {
		return "", nil
	}

	stored := record{Version: r.Version, Taints: r.Taints}
	for _, s := range r.Sites {
		stored.Sites = append(stored.Sites, s.withStoredMarks())
	}

	text, err := json.Marshal(stored)
	return string(text), err
}

// decode reads and checks the record in an annotation whose name has this suffix.
func decode(text, suffix string) (*record, error) {
	// The version comes first, since a newer record may have fields that are unknown here.
	if err := checkVersion(text); err != nil {
		return nil, err
	}

	r := &record{}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(r); err != nil {
		return nil, err
	}
	if err := r.check(suffix); err != nil {
		return nil, err
	}
	for _, s := range r.Sites {
		if err := s.takeStoredMarks(); err != nil {
			return nil, err
		}
	}

	stored, err := r.encode()
	r.stored = stored
	return r, err
}

func checkVersion(text string) error {
	var head struct{ Version int }
	if err := json.Unmarshal([]byte(text), &head); err != nil {
		return err
	}

	switch {
	case head.Version > version:
		return fmt.Errorf("it has version %d, from a newer version of this library, which every owner must then use",
			head.Version)
	case head.Version != version:
		return errors.New("it has no version")
	}
	return nil
}

// check refuses what no owner writes, since acting on it could remove the user's entries.
func (r *record) check(suffix string) error {
	sitesFit := (len(r.Sites) > 0) == (suffix == placementSuffix)
	taintsFit := (len(r.Taints) > 0) == (suffix == taintsSuffix)
	if !sitesFit || !taintsFit {
		return errors.New("it does not hold what its name says")
	}

	if errs := toleration.ValidateTaints(wanted(r.Taints), nil); len(errs) > 0 {
		return errs[0]
	}
	err := taintRules.check(r.Taints)

	seen := map[string]bool{}
	for _, s := range r.Sites {
		if !s.isWellFormed() || seen[keyOf(s.Path)] {
			return errMalformedSite
		}
		seen[keyOf(s.Path)] = true

		err = cmp.Or(err, s.checkClaims())
	}
	return err
}

// isWellFormed takes nil, which is what a null in the JSON gives.
func (s *siteRecord) isWellFormed() bool {
	if s == nil || s.isEmpty() {
		return false
	}
	if s.Required != nil && s.Required.Want == nil {
		return false
	}
	return s.Was.fits(s.Path)
}

func (s *siteRecord) checkClaims() error {
	return cmp.Or(
		s.want().FirstError(),
		tolerationRules.check(s.Tolerations),
		labelRules.check(s.NodeSelector),
		preferredRules.check(s.Preferred),
	)
}
