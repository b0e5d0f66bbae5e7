package tolerationtest

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Cause is the field and the type of one of the API server's errors. It omits the wording,
// which changes between Kubernetes versions.
type Cause struct {
	Field string          `json:"field"`
	Type  field.ErrorType `json:"type"`
}

// Causes converts errors to the form that the cases record, so that you can compare the
// two. It returns nil if there are no errors.
func Causes(errs field.ErrorList) []Cause {
	var causes []Cause
	for _, e := range errs {
		causes = append(causes, Cause{Field: e.Field, Type: e.Type})
	}
	return causes
}

// ValidationCase is the API server's verdict on a Pod's only toleration, at
// spec.tolerations[0], with the gate for Gt and Lt off.
type ValidationCase struct {
	Toleration corev1.Toleration `json:"toleration"`
	Causes     []Cause           `json:"causes,omitempty"` // in order; nil if it is valid
	Source     string            `json:"-"`                // where the answer came from
}

// TaintCase is the API server's verdict on a Node's taints, at metadata.taints.
type TaintCase struct {
	Taints []corev1.Taint `json:"taints"`
	Causes []Cause        `json:"causes,omitempty"`
	Source string         `json:"-"`
}

// SelectorCase is the API server's verdict on a Pod's spec.nodeSelector or
// spec.affinity.nodeAffinity.
type SelectorCase struct {
	NodeSelector map[string]string    `json:"nodeSelector,omitempty"`
	NodeAffinity *corev1.NodeAffinity `json:"nodeAffinity,omitempty"`
	Causes       []Cause              `json:"causes,omitempty"`
	Source       string               `json:"-"`
}

// SchedulingCase says whether the scheduler bound a pod to a node. The pod has
// only the tolerations that are shown, and no defaults.
type SchedulingCase struct {
	Pod       corev1.PodSpec `json:"pod"`
	Node      corev1.Node    `json:"node"`
	Scheduled bool           `json:"scheduled"`
	Source    string         `json:"-"`
}

// MatchCase says whether tolerations let a pod past taints.
type MatchCase struct {
	Tolerations []corev1.Toleration
	Taints      []corev1.Taint
	Admitted    bool // an untolerated PreferNoSchedule taint does not prevent it
	Source      string
}

// EvictionCase says whether a running pod was evicted once its node got taints.
// Cases whose seconds overflow a time.Duration show the controller's timer
// wrapping around.
type EvictionCase struct {
	Name        string              `json:"name"`
	Tolerations []corev1.Toleration `json:"tolerations,omitempty"`
	Taints      []corev1.Taint      `json:"taints"`
	Evicted     bool                `json:"evicted"`         // within 22 seconds
	After       time.Duration       `json:"after,omitempty"` // as measured, so allow half a second
	Source      string              `json:"-"`
}

// recordedData is a JSON object with a list of cases for each table, and the
// version of Kubernetes that they were recorded from.
//
//go:embed recorded.json.gz
var recordedData []byte

// table decodes one table afresh, so that callers share nothing. sourceOf points
// at the field of a case that is to name the program and its version.
func table[Case any](name, program string, sourceOf func(*Case) *string) []Case {
	reader, err := gzip.NewReader(bytes.NewReader(recordedData))
	must(err)

	var tables map[string]json.RawMessage
	must(json.NewDecoder(reader).Decode(&tables))

	var version string
	must(json.Unmarshal(tables["version"], &version))

	var cases []Case
	must(json.Unmarshal(tables[name], &cases))
	for i := range cases {
		*sourceOf(&cases[i]) = "recorded from " + program + " " + version
	}
	return cases
}

// must panics on an error that no caller can cause, such as damage to the embedded data.
func must(err error) {
	if err != nil {
		panic("tolerationtest: " + err.Error())
	}
}

// ValidationCases returns the recorded verdicts on tolerations.
func ValidationCases() []ValidationCase {
	return table("tolerations", "kube-apiserver", func(c *ValidationCase) *string { return &c.Source })
}

// TaintCases returns the recorded verdicts on taints.
func TaintCases() []TaintCase {
	return table("taints", "kube-apiserver", func(c *TaintCase) *string { return &c.Source })
}

// SelectorCases returns the recorded verdicts on node selectors and node affinity.
func SelectorCases() []SelectorCase {
	return table("selectors", "kube-apiserver", func(c *SelectorCase) *string { return &c.Source })
}

// SchedulingCases returns the scheduler's recorded decisions.
func SchedulingCases() []SchedulingCase {
	return table("scheduling", "kube-scheduler", func(c *SchedulingCase) *string { return &c.Source })
}

// EvictionCases returns the recorded evictions.
func EvictionCases() []EvictionCase {
	return table("eviction", "kube-controller-manager", func(c *EvictionCase) *string { return &c.Source })
}

// MatchCases returns the scheduling cases whose outcome depended only on the taints. In
// each, either the pod was bound, or nothing but a taint could have stopped it.
func MatchCases() []MatchCase {
	var cases []MatchCase
	for _, c := range SchedulingCases() {
		otherObstacle := c.Node.Spec.Unschedulable || len(c.Pod.NodeSelector) > 0 || c.Pod.Affinity != nil
		if otherObstacle && !c.Scheduled {
			continue
		}

		cases = append(cases, MatchCase{
			Tolerations: c.Pod.Tolerations,
			Taints:      c.Node.Spec.Taints,
			Admitted:    c.Scheduled,
			Source:      c.Source,
		})
	}
	return cases
}
