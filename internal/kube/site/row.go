package site

import "strings"

// This file has the notation in which the rows of the table are written.

// builtin returns a kind of Kubernetes itself, which has one pod spec.
func builtin(apiVersion, name, path string) Kind {
	return Kind{APIVersion: apiVersion, Name: name, Builtin: true, Sites: []Site{pod(path)}}
}

// custom returns the kind of a custom resource.
func custom(apiVersion, name string, sites ...Site) Kind {
	return Kind{APIVersion: apiVersion, Name: name, Sites: sites}
}

func (k Kind) onEveryNode() Kind {
	k.OnEveryNode = true

	return k
}

func (k Kind) shares(sites ...Site) Kind {
	k.Shared = sites

	return k
}

// pod returns a site with the fields of a pod spec. The path must exist up to its last "?".
func pod(dotted string) Site {
	s := At(tablePath(dotted))
	if mark := strings.LastIndexByte(dotted, '?'); mark >= 0 {
		s.Required = max(s.Required, strings.Count(dotted[:mark], ".")+1)
	}

	return s
}

// tablePath reads a path as the table spells it.
func tablePath(dotted string) Path {
	var path Path
	for name := range strings.SplitSeq(strings.ReplaceAll(dotted, "?", ""), ".") {
		switch name {
		case "*":
			path = append(path, Step{Kind: EveryItem})
		case "**":
			path = append(path, Step{Kind: Every})
		default:
			path = append(path, Step{Kind: Key, Name: name})
		}
	}

	return path
}

func (s Site) without(f Field) Site {
	delete(s.Fields, f)

	return s
}

// bareAffinity is for a site whose nodeAffinity has no "affinity" around it.
func (s Site) bareAffinity() Site {
	s.Fields[NodeAffinity] = []string{"nodeAffinity"}

	return s
}

func (s Site) inherits(outer ...string) Site {
	for _, dotted := range outer {
		s.Outer = append(s.Outer, tablePath(dotted))
	}

	return s
}

func (s Site) adds(fields ...Field) Site {
	s.Adds = fields

	return s
}

func (s Site) unless(dotted string) Site {
	s.Unless = strings.Split(dotted, ".")

	return s
}

func (s Site) overrides() Site {
	s.Overrides = true

	return s
}

func (s Site) givesDefaults() Site {
	s.Defaults = true

	return s
}

func (s Site) ifAbsent(consequence string) Site {
	s.IfAbsent = consequence

	return s
}

func (s Site) beware(hazard Hazard) Site {
	s.Hazard = hazard

	return s
}
