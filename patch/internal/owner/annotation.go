package owner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/text/source"
)

// The name of a record's annotation is the owner's name and one of these. Objects hold them, so they must not change.
const (
	placementSuffix = "/owned-placement"
	taintsSuffix    = "/owned-taints"
)

// CheckName refuses an owner whose name cannot be the prefix of an annotation.
func CheckName(name string) error {
	if problems := validation.IsDNS1123Subdomain(name); len(problems) > 0 {
		return fmt.Errorf("the owner %q is not a DNS name such as gpu.example.com: %s", source.Clip(name), problems[0])
	}
	return nil
}

// readRecords returns the owner's record, which may be new, and then the others' in the order of their annotations'
// names. Any damaged record is an error, since it may claim what this owner is about to change.
func readRecords(annotations map[string]string, owner, suffix string) ([]*record, error) {
	var keys []string
	for key := range annotations {
		if strings.HasSuffix(key, suffix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)

	records := []*record{{Version: version, owner: owner}}
	for _, key := range keys {
		r, err := decode(annotations[key], suffix)
		if err != nil {
			return nil, fmt.Errorf("the annotation %s cannot be read: %w; put back its last good value, "+
				`or delete it with "kubectl annotate KIND NAME %s-", after which what that owner added `+
				"counts as the user's, and is theirs to remove", key, err, key)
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

// changedRecords returns the annotations of the records that have changed, with "" for one that is to go.
func changedRecords(annotations map[string]string, records []*record, suffix string) (map[string]string, error) {
	changes := map[string]string{}
	for _, r := range records {
		text, err := r.encode()
		if err != nil {
			return nil, err
		}
		if text != r.stored {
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

// withChanges returns the annotations with the result of changedRecords applied, as a new map, or nil if none is left.
func withChanges(annotations, changes map[string]string) map[string]string {
	next := map[string]string{}
	maps.Copy(next, annotations)
	for key, text := range changes {
		if text == "" {
			delete(next, key)
		} else {
			next[key] = text
		}
	}

	if len(next) == 0 {
		return nil
	}
	return next
}
