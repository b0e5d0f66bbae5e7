package main

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/patch"
)

// sarifSchema names the version of the format. Nothing fetches it.
const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// severityNote is SARIF's level below a warning. Its other levels have the names of the library's severities.
const severityNote patch.Severity = "note"

// These are the parts of SARIF 2.1.0 that check writes.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}

	sarifRun struct {
		Tool             sarifTool         `json:"tool"`
		Invocations      []sarifInvocation `json:"invocations"`
		ColumnKind       string            `json:"columnKind"`
		NewlineSequences []string          `json:"newlineSequences"`
		Results          []sarifResult     `json:"results"`
	}

	sarifTool struct {
		Driver sarifDriver `json:"driver"`
	}

	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}

	sarifRule struct {
		ID                   string             `json:"id"`
		ShortDescription     sarifText          `json:"shortDescription"`
		FullDescription      sarifText          `json:"fullDescription"`
		Help                 sarifText          `json:"help"`
		DefaultConfiguration sarifConfiguration `json:"defaultConfiguration"`
	}

	sarifConfiguration struct {
		Level patch.Severity `json:"level"`
	}

	sarifInvocation struct {
		ExecutionSuccessful bool                `json:"executionSuccessful"`
		Notifications       []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}

	sarifNotification struct {
		Rule sarifReference `json:"associatedRule,omitzero"`
		sarifReport
	}

	sarifReference struct {
		ID string `json:"id"`
	}

	sarifResult struct {
		RuleID    string `json:"ruleId"`
		RuleIndex int    `json:"ruleIndex"`
		sarifReport
	}

	// sarifReport is what a result and a notification have in common.
	sarifReport struct {
		Level     patch.Severity  `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}

	sarifText struct {
		Text string `json:"text"`
	}

	sarifLocation struct {
		Physical sarifPhysicalLocation `json:"physicalLocation"`
	}

	sarifPhysicalLocation struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region,omitzero"`
	}

	sarifArtifact struct {
		URI string `json:"uri"`
	}

	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
	}
)

// sarifLogOf makes a result of each finding, and a notification of each thing that was not checked.
func sarifLogOf(findings, unchecked []fileFinding, isComplete bool) sarifLog {
	codes := codeNames()

	results := []sarifResult{} // to SARIF, null means that the tool did not get as far as looking
	for _, f := range findings {
		index := slices.Index(codes, f.Code)
		results = append(results, sarifResult{RuleID: f.Code, RuleIndex: index, sarifReport: sarifReportOf(f)})
	}

	invocation := sarifInvocation{ExecutionSuccessful: isComplete}
	for _, f := range unchecked {
		notification := sarifNotification{Rule: sarifReference{ID: f.Code}, sarifReport: sarifReportOf(f)}
		invocation.Notifications = append(invocation.Notifications, notification)
	}

	run := sarifRun{
		Tool:        sarifTool{Driver: sarifDriver{Name: "tolerate", Version: version(), Rules: sarifRules()}},
		Invocations: []sarifInvocation{invocation},
		Results:     results,

		// The library counts columns in runes, and also ends a line at a lone "\r", as YAML does.
		ColumnKind:       "unicodeCodePoints",
		NewlineSequences: []string{"\r\n", "\n", "\r"},
	}

	return sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}}
}

func sarifRules() []sarifRule {
	var rules []sarifRule
	for _, c := range checkCodes {
		rules = append(rules, sarifRule{
			ID:                   c.code,
			ShortDescription:     sarifTextOf(c.meaning),
			FullDescription:      sarifTextOf(c.meaning + " " + c.remedy),
			Help:                 sarifTextOf(c.remedy),
			DefaultConfiguration: sarifConfiguration{Level: c.severity},
		})
	}

	return rules
}

func sarifReportOf(f fileFinding) sarifReport {
	report := sarifReport{Level: f.Severity, Message: sarifTextOf(f.statement())}
	if f.File == "" {
		return report
	}

	report.Locations = []sarifLocation{{Physical: sarifPhysicalLocation{
		Artifact: sarifArtifact{URI: uriOf(f.File)},
		Region:   sarifRegion{StartLine: f.Line, StartColumn: f.Column},
	}}}

	return report
}

// sarifEscaper keeps a manifest's text from acting as markup. Even in
// SARIF's plain text, {0} is a placeholder and [a](b) is a link.
var sarifEscaper = strings.NewReplacer("{", "{{", "}", "}}", "](", `]\(`)

func sarifTextOf(text string) sarifText {
	return sarifText{Text: sarifEscaper.Replace(text)}
}

// uriOf returns a relative reference for a relative path, and a file URI for an absolute one.
func uriOf(path string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/") // on Windows, it starts with a drive
	}

	return uri.String()
}
