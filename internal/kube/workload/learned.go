package workload

import (
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/spell"
)

// A schema shows where tolerations may stand, but not which place falls back on which. A new field
// could hide another's value, and a copy of that value could widen a pod that never had it. So in
// doubt a field is named, and not created.

// learnedSetters has the learned places that set a field.
type learnedSetters map[fieldOfPart][]*Reading

// fieldOfPart is a field of one part of an application, such as the tolerations of spec.web.
type fieldOfPart struct {
	field site.Field
	part  string
}

func (w Workload) learnedSetters() learnedSetters {
	var setters learnedSetters

	for i := range w.Readings {
		reading := &w.Readings[i]
		for _, f := range codec.Fields() {
			if !reading.Learned || !reading.Sets(f) {
				continue
			}

			if setters == nil {
				setters = learnedSetters{}
			}

			key := fieldOfPart{field: f, part: site.Dotted(site.Holder(reading.Steps))}
			setters[key] = append(setters[key], reading)
		}
	}

	return setters
}

// mayHide names what a new field at a place may hide, or returns "".
func (setters learnedSetters) mayHide(at *Reading, f site.Field) string {
	if !at.Learned || at.Sets(f) {
		return ""
	}

	// An empty list that is written out has switched the default off already.
	if slices.Contains(at.Preset, f) && at.Node.At(at.Fields[f][0]).IsNull() {
		return "the default in its schema"
	}

	for depth := range len(at.Steps) + 1 {
		for _, setter := range setters[fieldOfPart{field: f, part: site.Dotted(at.Steps[:depth])}] {
			if mayInherit(at.Steps, setter.Steps) {
				return "what " + site.Describe(setter.Steps) + " has"
			}
		}
	}

	return ""
}

// mayInherit reports whether a place may fall back on another of its own part, or of a part around
// it. It does not fall back on a place inside itself, unless that has a name such as "defaults".
func mayInherit(place, other []string) bool {
	isInside := len(other) > len(place) && slices.Equal(other[:len(place)], place)

	return !isInside || slices.ContainsFunc(other[len(place):], site.IsShared)
}

// uncreatedSites names the sites of a learned kind that an object lacks, and that are not created.
func uncreatedSites(o manifest.Object, k site.Kind, places []site.Place) manifest.Faults {
	found := map[string]bool{}
	for _, place := range places {
		found[place.Key()] = true
	}

	var absent []string
	for _, s := range k.Sites {
		for _, place := range possiblePlaces(o, s.Path) {
			if s.Learned && !found[place.Key()] {
				absent = append(absent, site.Describe(place.Steps))
			}
		}
	}

	if len(absent) == 0 {
		return nil
	}

	const mostNamed = 5

	var why manifest.Faults
	why.Warn(o.Root, nil, finding.NoSite,
		"has no %s, and its schema does not show that creating it is safe; add it by hand, or give its path",
		spell.Or(spell.Few(absent, mostNamed)))

	return why
}

// uneditableLists names the tolerations in an object of a learned kind that no site can hold.
func uneditableLists(o manifest.Object, k site.Kind) manifest.Faults {
	var why manifest.Faults

	for _, path := range k.Uneditable {
		last := len(path) - 1
		for _, parent := range possiblePlaces(o, path[:last]) {
			if parent.Node != nil {
				why.Warn(parent.Near, manifest.FieldPath(parent.Steps).Child(path[last].Name), finding.NoSite,
					"is text, or a second list in one map, and is not edited; set it by hand")
			}
		}
	}

	return why
}

// possiblePlaces returns where a path would lead if every map on the way could be created.
func possiblePlaces(o manifest.Object, path site.Path) []site.Place {
	// The faults are not read. On the way to a site they were noted when that was located, and on
	// the way to anything else they keep nothing from being edited.
	var faults manifest.Faults

	return site.Locate(o.Root, site.Kind{}, []site.Site{site.At(path)}, &faults)
}

// warnOfSchema warns of tolerations that a learned kind's schema does not allow.
func (c placeChange) warnOfSchema() {
	if !c.changed(site.Tolerations) {
		return
	}

	most := c.at.MostEntries
	if most > 0 && int64(len(c.after.Tolerations)) > most {
		c.warn(finding.Schema, "its schema allows %d tolerations at %s, so the API server will refuse it; remove some",
			most, site.Describe(c.at.Steps))
	}

	if c.at.EntryFields == nil {
		return
	}

	for _, entry := range c.after.Encode(site.Tolerations).Items() {
		for key := range entry.Pairs() {
			if !slices.Contains(c.at.EntryFields, key.Text) {
				c.warn(finding.Schema,
					"its schema has no %s in a toleration, so the API server will drop or refuse that", key.Text)

				return
			}
		}
	}
}
