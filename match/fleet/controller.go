package fleet

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/site"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
)

// controller is what a workload's object says of how its Pods are made again.
type controller struct {
	isScaledToZero bool

	// A StatefulSet makes its Pods one after another, unless it is parallel.
	isParallel bool
	// updateRevision is the revision of the StatefulSet's template.
	updateRevision string
	// heldBelow is the ordinal under which a Pod is made again from its old revision.
	heldBelow int64

	// spareFailures is how many more of a Job's Pods may fail before the Job does.
	spareFailures int64
	// mayFailSooner is set if the Job has rules by which the count is not all that matters.
	mayFailSooner bool
}

const defaultBackoffLimit = 6

// controllerFields are those that readController and isFinished look at in an object of a kind.
func controllerFields(kind string) object.Selection {
	switch kind {
	case "StatefulSet":
		return object.Selection{
			"spec": {
				"replicas": nil, "podManagementPolicy": nil, "ordinals": nil, "updateStrategy": nil,
				"volumeClaimTemplates": {site.Wildcard: {}},
			},
			"status": {"updateRevision": nil},
		}
	case "Job":
		return object.Selection{
			"spec":   {"backoffLimit": nil, "backoffLimitPerIndex": nil, "podFailurePolicy": nil},
			"status": {"failed": nil, "conditions": nil},
		}
	}

	return object.Selection{"spec": {"replicas": nil}}
}

// readController completes a template from the object that holds it.
func (p *pod) readController(o manifest.Object, isControlled bool) {
	spec := o.Root.At("spec")
	c := &controller{isScaledToZero: spec.TextAt("replicas") == "0"}

	p.controller = c

	switch {
	case o.Is("apps", "ReplicaSet") && isControlled && c.isScaledToZero:
		p.isLeaving = true // a newer one has replaced it

	case o.Is("apps", "StatefulSet"):
		if !spec.At("volumeClaimTemplates").IsEmpty() {
			p.unjudged = append(p.unjudged, "volumeClaimTemplates")
		}

		c.isParallel = spec.TextAt("podManagementPolicy") == "Parallel"
		c.updateRevision = strings.Clone(o.Root.TextAt("status", "updateRevision"))
		c.heldBelow = numberOr(spec.At("ordinals", "start"), 0) +
			numberOr(spec.At("updateStrategy", "rollingUpdate", "partition"), 0)

	case o.Is("batch", "Job"):
		c.readBackoff(o)
	}
}

func (c *controller) readBackoff(job manifest.Object) {
	spec := job.Root.At("spec")
	limit := numberOr(spec.At("backoffLimit"), defaultBackoffLimit)
	c.spareFailures = limit - numberOr(job.Root.At("status", "failed"), 0)

	actions := actionsOnEviction(spec.At("podFailurePolicy", "rules"))
	isPerIndex := !spec.At("backoffLimitPerIndex").IsNull()

	switch {
	case slices.Equal(actions, []string{"FailJob"}):
		c.spareFailures = 0
	case slices.Equal(actions, []string{"Ignore"}):
		c.spareFailures = math.MaxInt64
	case isPerIndex || slices.Contains(actions, "Ignore"):
		c.spareFailures = math.MaxInt64
		c.mayFailSooner = true
	default:
		c.mayFailSooner = slices.Contains(actions, "FailJob")
	}
}

// actionsOnEviction returns each thing that a Job may do about an evicted Pod. The first rule that matches
// decides. Such a Pod has the condition DisruptionTarget, and an exit code that cannot be known here.
func actionsOnEviction(rules *tree.Node) []string {
	isForEviction := func(pattern *tree.Node) bool {
		status := cmp.Or(pattern.TextAt("status"), "True")

		return pattern.TextAt("type") == string(corev1.DisruptionTarget) && status == "True"
	}

	var actions []string
	for _, rule := range rules.Items() {
		if slices.ContainsFunc(rule.At("onPodConditions").Items(), isForEviction) {
			return distinct(append(actions, rule.TextAt("action")))
		}
		if !rule.At("onExitCodes").IsNull() {
			actions = append(actions, rule.TextAt("action"))
		}
	}

	return distinct(append(actions, "Count"))
}

// numberOr returns a whole number, or the default that the server gives to a field without one.
func numberOr(n *tree.Node, otherwise int64) int64 {
	if n.IsNull() {
		return otherwise
	}
	if number, isWhole := n.Int(); isWhole {
		return number
	}

	return otherwise
}

// specSource says which spec a Pod's replacement is made from.
type specSource int

const (
	// sameSpec is for a Pod that was made from today's template. The Pod is the better
	// witness then, since it shows what admission adds.
	sameSpec specSource = iota
	// oldRevision is for a Pod that a StatefulSet's partition holds back.
	oldRevision
	// newTemplate is for a Pod whose template has changed since.
	newTemplate
)

// sourceFor compares a Pod with the template of its controller.
func sourceFor(p, template *pod) specSource {
	revision := p.Labels["controller-revision-hash"]
	update := template.controller.updateRevision

	isOutdated := !mayComeFrom(p.template.own, template.template.own)
	if revision != "" && update != "" {
		isOutdated = isOutdated || revision != update
	}
	if !isOutdated {
		return sameSpec
	}

	name := p.target.Name
	ordinal, err := strconv.ParseInt(name[strings.LastIndexByte(name, '-')+1:], 10, 64)
	if err == nil && ordinal < template.controller.heldBelow {
		return oldRevision
	}

	return newTemplate
}

// mayComeFrom reports whether a Pod has all that a template has. Admission only adds to that.
func mayComeFrom(pod, template codec.Placement) bool {
	for _, lacking := range template.Tolerations.Without(pod.Tolerations).All() {
		if !pod.Tolerations.Covers(lacking) {
			return false
		}
	}

	required := term.Required(template.NodeAffinity)
	if required != nil && !nodeselector.Equal(required, term.Required(pod.NodeAffinity)) {
		return false
	}

	return template.NodeSelector.Matches(pod.NodeSelector)
}
