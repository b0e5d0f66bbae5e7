package main

import (
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/patch"
)

// checkCode describes a code that check can give.
type checkCode struct {
	code     string
	severity patch.Severity // in a pod spec; in a chart's values, an error is only a warning
	meaning  string
	remedy   string
}

// checkCodes is the one list of the codes that check can give. The help, --ignore and the rules of SARIF come from it.
var checkCodes = []checkCode{
	{
		finding.Invalid, patch.SeverityError,
		"The value fails the API server's validation.",
		"Change the value as the message says.",
	},
	{
		finding.WrongType, patch.SeverityError,
		"The value has the wrong type, such as a boolean for a string.",
		"Write the type that the message names. Quote a string that looks like a number or a boolean.",
	},
	{
		finding.UnknownField, patch.SeverityError,
		"The field does not exist, and is probably a typo.",
		"Correct the field's name, or delete the field.",
	},
	{
		finding.RepeatedField, patch.SeverityError,
		"One map has the same field twice.",
		"Merge the two values, and delete one of the fields.",
	},
	{
		finding.MisplacedField, patch.SeverityError,
		"The field is at a level where Kubernetes ignores it.",
		"Move the field to the path that the message names.",
	},
	{
		finding.ToleratesEverything, patch.SeverityWarning,
		"The pod tolerates every taint that could block it.",
		"Name the taints that the pod should tolerate.",
	},
	{
		finding.Shadowed, patch.SeverityWarning,
		"An earlier toleration decides the eviction time instead.",
		"Move the toleration before the other one, or delete one of the two.",
	},
	{
		finding.Redundant, patch.SeverityWarning,
		"Other tolerations already cover this one.",
		"Delete the toleration.",
	},
	{
		finding.EmptyValue, patch.SeverityWarning,
		"The toleration matches only taints with an empty value.",
		"Add the taint's value, or set the operator to Exists to match any value.",
	},
	{
		finding.LegacyMaster, patch.SeverityWarning,
		"The pod tolerates the old master taint, but not control-plane.",
		"Tolerate node-role.kubernetes.io/control-plane too.",
	},
	{
		finding.SecondsOverflow, patch.SeverityWarning,
		"tolerationSeconds overflows the eviction controller's timer.",
		"Leave tolerationSeconds out to tolerate the taint for ever.",
	},
	{
		finding.OverwrittenSeconds, patch.SeverityWarning,
		"The DaemonSet controller drops these tolerationSeconds.",
		"Delete the toleration, since the controller replaces it.",
	},
	{
		finding.Unsatisfiable, patch.SeverityWarning,
		"No node can meet both the node selector and the node affinity.",
		"Remove the requirement that conflicts.",
	},
	{
		finding.InvalidPreference, patch.SeverityWarning,
		"The scheduler cannot parse a preferred node affinity term.",
		"Correct the term as the message says.",
	},
	{
		finding.AlternativeTerms, patch.SeverityWarning,
		"Each of two affinity terms allows the nodes that the other excludes.",
		"Put both requirements in one term, since a node needs to match only one of the terms.",
	},
	{
		finding.DeprecatedLabel, patch.SeverityWarning,
		"Kubernetes has renamed or dropped the node label.",
		"Select by a label that your nodes still have.",
	},
	{
		finding.CoercedKey, patch.SeverityWarning,
		"YAML reads an unquoted key as another word, such as on as true.",
		"Quote the key.",
	},
	{
		finding.MergedByOperator, patch.SeverityWarning,
		"The kind's operator refuses this combination of fields.",
		"Move the field as the message says.",
	},
	{
		finding.UnknownKind, patch.SeverityWarning,
		"The object seems to hold a pod spec, but its kind is not known.",
		"Give its CustomResourceDefinition with --crds, or correct its apiVersion and kind.",
	},
	{
		finding.Variable, patch.SeverityWarning,
		"A variable in the value is filled in later, so it is not checked.",
		"Check the text after the variables have been filled in.",
	},
	{
		finding.Encrypted, patch.SeverityWarning,
		"SOPS has encrypted the object, so it is not checked.",
		"Check the decrypted text.",
	},
	{
		finding.NotForPods, patch.SeverityWarning,
		"Tolerations and taints of devices or clusters are not checked.",
		"Check them with the tool that reads them.",
	},
}

// codesHelp returns the part of check's help that lists the codes.
func codesHelp() string {
	var lines []string
	for _, c := range checkCodes {
		lines = append(lines, fmt.Sprintf("  %-21s %s", c.code, c.meaning))
	}

	return "Codes:\n" + strings.Join(lines, "\n")
}

// codeNames returns the codes that check can give.
func codeNames() []string {
	var names []string
	for _, c := range checkCodes {
		names = append(names, c.code)
	}

	return names
}

// ignoreFlag is check's --ignore. It takes any word, so that a script also works with
// a version of the command that lacks one of its codes.
type ignoreFlag struct{ listFlag }

func (ignoreFlag) choices() []string { return codeNames() }

// readIgnored returns the codes in the values of --ignore, and warns of each that would hide nothing.
func (a *app) readIgnored(values []string) []string {
	known := codeNames()

	var ignored []string
	for code := range strings.SplitSeq(strings.Join(values, ","), ",") {
		if code == "" || slices.Contains(ignored, code) {
			continue
		}
		ignored = append(ignored, code)

		if slices.Contains(known, code) {
			continue
		}

		hint := `"` + programName() + ` check --help" lists the codes`
		if meant := spell.Nearest(code, known); meant != "" {
			hint = fmt.Sprintf("did you mean %q?", meant)
		}
		a.note("warning: --ignore %q hides nothing, because check has no such code; %s", code, hint)
	}

	return ignored
}
