package owner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/toleration"
)

// The names of the annotations, after the owner's. Objects hold them, so they must not change.
const (
	placementSuffix = "/owned-placement"
	taintsSuffix    = "/owned-taints"
)

// version is that of the records' format, which docs/controllers.md describes.
const version = 1

// record is what one owner keeps in one annotation.
type record struct {
	Version int                   `json:"version"`
	Sites   []*siteRecord         `json:"sites,omitempty"`
	Taints  []claim[corev1.Taint] `json:"taints,omitempty"`

	owner  string
	stored string // as encode spells it, so that mere spacing is no change
}

// siteRecord is an owner's claims at one place.
type siteRecord struct {
	// Path has each list item's name, or else its index, in brackets.
	Path         []string                                `json:"path"`
	Tolerations  []claim[corev1.Toleration]              `json:"tolerations,omitempty"`
	NodeSelector []claim[label]                          `json:"nodeSelector,omitempty"`
	Required     *requiredClaim                          `json:"required,omitempty"`
	Preferred    []claim[corev1.PreferredSchedulingTerm] `json:"preferred,omitempty"`
	Was          outline                                 `json:"was,omitzero"`
}

func (s *siteRecord) isEmpty() bool {
	return len(s.Tolerations) == 0 && len(s.NodeSelector) == 0 && s.Required == nil && len(s.Preferred) == 0
}

// want returns what the owner has asked for.
func (s *siteRecord) want() codec.Placement {
	required := cmp.Or(s.Required, &requiredClaim{}).Want
	return codec.Placement{
		Tolerations: wanted(s.Tolerations), NodeSelector: selectorOf(wanted(s.NodeSelector)),
		NodeAffinity: term.Affinity(required, wanted(s.Preferred)),
	}
}

func wanted[E entry](claims []claim[E]) (entries []E) {
	for _, c := range claims {
		entries = append(entries, c.Want)
	}
	return entries
}

// CheckName refuses an owner that cannot be the prefix of an annotation.
func CheckName(name string) error {
	if problems := validation.IsDNS1123Subdomain(name); len(problems) > 0 {
		return fmt.Errorf("the owner %q is not a DNS name such as gpu.example.com: %s", source.Clip(name), problems[0])
	}
	return nil
}

// readRecords returns the owner's record, which may be new, and then the others' by name.
func readRecords(annotations map[string]string, owner, suffix string) ([]*record, error) {
	records := []*record{{Version: version, owner: owner}}
	var keys []string
	for key := range annotations {
		if strings.HasSuffix(key, suffix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		r, err := decode(annotations[key], suffix)
		if err != nil {
			return nil, fmt.Errorf("the annotation %s cannot be read: %w; put back its last good value, or delete it with "+
				"\"kubectl annotate KIND NAME %s-\", after which what that owner added counts as the user's, and is theirs to remove", key, err, key)
		}
		r.owner = strings.TrimSuffix(key, suffix)
		if r.owner == owner {
			records[0] = r
		} else {
			records = append(records, r)
		}
	}
	return records, nil
}

func decode(text, suffix string) (*record, error) {
	var head struct{ Version int }
	if err := json.Unmarshal([]byte(text), &head); err != nil {
		return nil, err
	}
	switch {
	case head.Version > version:
		return nil, fmt.Errorf("it has version %d, from a newer release of this library, which every owner must then use", head.Version)
	case head.Version != version:
		return nil, errors.New("it has no version")
	}
	r := &record{}
	d := json.NewDecoder(strings.NewReader(text))
	d.DisallowUnknownFields()
	if err := d.Decode(r); err != nil {
		return nil, err
	}
	if err := r.check(suffix); err != nil {
		return nil, err
	}
	r.stored = r.encode()
	return r, nil
}

// check refuses what no owner writes, since acting on it could remove the user's entries.
func (r *record) check(suffix string) error {
	if (len(r.Sites) > 0) != (suffix == placementSuffix) || (len(r.Taints) > 0) != (suffix == taintsSuffix) {
		return errors.New("it does not hold what its name says")
	}
	if errs := toleration.ValidateTaints(wanted(r.Taints), nil); len(errs) > 0 {
		return errs[0]
	}
	err := taintRules.check(r.Taints)
	paths := map[string]bool{}
	for _, s := range r.Sites {
		if s == nil || s.isEmpty() || paths[keyOf(s.Path)] || s.Required != nil && s.Required.Want == nil || !s.Was.fits(s.Path) {
			return errors.New("a site in it is empty, repeated or malformed")
		}
		paths[keyOf(s.Path)] = true
		err = cmp.Or(err, s.want().FirstError(), tolerationRules.check(s.Tolerations), labelRules.check(s.NodeSelector), preferredRules.check(s.Preferred))
	}
	return err
}

func (r rules[E]) check(claims []claim[E]) error {
	for _, c := range claims {
		if c.Had != nil && r.identity(*c.Had) != r.identity(c.Want) {
			return fmt.Errorf("%s cannot have replaced %s", r.describe(c.Want), r.describe(*c.Had))
		}
	}
	return nil
}

// encode returns "" for a record that claims nothing.
func (r *record) encode() string {
	r.Sites = slices.DeleteFunc(r.Sites, (*siteRecord).isEmpty)
	if len(r.Sites) == 0 && len(r.Taints) == 0 {
		return ""
	}
	text, _ := json.Marshal(r) // these types cannot fail
	return string(text)
}

// changedRecords returns the annotations that differ, with "" for one that is to go.
func changedRecords(annotations map[string]string, records []*record, suffix string) (map[string]string, error) {
	changes := map[string]string{}
	for _, r := range records {
		if text := r.encode(); text != r.stored {
			changes[r.owner+suffix] = text
		}
	}
	if len(changes) == 0 {
		return nil, nil
	}
	if err := apivalidation.ValidateAnnotationsSize(withChanges(annotations, changes)); err != nil {
		return nil, fmt.Errorf("the record of what is owned does not fit the object: %w", err)
	}
	return changes, nil
}

// withChanges returns a new map, or nil if it would be empty.
func withChanges(annotations, changes map[string]string) map[string]string {
	next := map[string]string{}
	maps.Copy(next, annotations)
	for key, text := range changes {
		next[key] = text
		if text == "" {
			delete(next, key)
		}
	}
	if len(next) == 0 {
		return nil
	}
	return next
}
