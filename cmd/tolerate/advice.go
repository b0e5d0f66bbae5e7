package main

import (
	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// adviceFor returns what to append to a finding's message. The library says what
// is wrong, and knows nothing of the flags that would mend it.
func adviceFor(f patch.Finding) string {
	switch f.Code {
	case finding.NarrowedDaemon:
		return "; to keep them there, add --exclude-kind " + shell.Quote(f.Target.Kind)
	case finding.UnknownKind:
		return " (--crds, or --kind and --path)"
	case finding.NoKind:
		return " (--path)"
	case finding.NoKey:
		return " (patch --into)"
	case finding.Fragment:
		// For a HelmRelease, the message itself says which file to edit instead.
		if f.Target.Kind != "HelmRelease" {
			return "; to edit it all the same, name the file"
		}
	case finding.Release:
		return adviceForRelease(f.Target)
	}

	return ""
}

func adviceForRelease(target patch.Target) string {
	if target.Kind == "Kustomization" {
		return "; place its files, or use patch --into"
	}

	return "; use add --chart, or patch --into"
}
