package fleet

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// relevance says what a field of a PodSpec means for the answers.
type relevance int

const (
	// unlisted is for a field that this release does not know. It is named, to be safe.
	unlisted relevance = iota
	// judged fields decide the answers.
	judged
	// irrelevant fields have no bearing on which node a pod gets.
	irrelevant
	// notConsidered fields have one that cannot be worked out here. They are named.
	notConsidered
)

// classify is the one table of a PodSpec's fields, by their names in JSON. For a field
// that is not considered, it also returns the words for it. A test holds the table to
// the newest k8s.io/api.
func classify(name string) (relevance, string) {
	switch name {
	case "tolerations", "nodeSelector", "affinity", "nodeName", "topologySpreadConstraints",
		"containers", "initContainers", "resources", "overhead", "hostNetwork", "volumes",
		"priority", "priorityClassName", "preemptionPolicy", "runtimeClassName":
		return judged, ""

	case "ephemeralContainers", "restartPolicy", "terminationGracePeriodSeconds", "activeDeadlineSeconds",
		"dnsPolicy", "dnsConfig", "hostname", "hostnameOverride", "subdomain", "setHostnameAsFQDN", "hostAliases",
		"serviceAccountName", "serviceAccount", "automountServiceAccountToken", "imagePullSecrets",
		"hostPID", "hostIPC", "hostUsers", "shareProcessNamespace", "securityContext",
		"readinessGates", "enableServiceLinks":
		return irrelevant, ""

	case "schedulerName":
		return notConsidered, "scheduler"
	case "resourceClaims":
		return notConsidered, "device claims"
	case "schedulingGates":
		return notConsidered, "scheduling gates"
	case "workloadRef", "schedulingGroup":
		return notConsidered, "scheduling group"
	case "evictionResponders":
		return notConsidered, "eviction responders"
	case "os":
		return notConsidered, "os field (the kubelet checks it, and the scheduler does not)"
	}

	return unlisted, "field " + source.Clip(name)
}

// unjudgedFields names the fields of a pod spec that are set, and that the answers leave out.
func unjudgedFields(spec *tree.Node) []string {
	var names []string
	for key, value := range spec.Pairs() {
		if isReported(key.Text) && !value.IsEmpty() {
			names = appendUnjudged(names, key.Text, value.Text)
		}
	}

	return names
}

func isReported(field string) bool {
	class, _ := classify(field)

	return class == unlisted || class == notConsidered
}

// appendUnjudged adds the words for a field that is set. They are kept in order, so that
// they do not depend on the order of the fields.
func appendUnjudged(names []string, field, scheduler string) []string {
	_, words := classify(field)
	if field == "schedulerName" {
		if !isOtherScheduler(scheduler) {
			return names
		}
		words += " " + source.Clip(scheduler)
	}

	place, _ := slices.BinarySearch(names, words)

	return slices.Insert(names, place, words)
}

func isOtherScheduler(name string) bool {
	return name != "" && name != corev1.DefaultSchedulerName
}

// podVolumes is what a pod's volumes mean for moving it.
type podVolumes struct {
	claims []string
	// hasLocalData is set if a drain would delete an emptyDir with the pod.
	hasLocalData bool
	// unjudgedVolumes names the sorts of volume that may tie the pod to some nodes.
	unjudgedVolumes []string
}

func readVolumes(spec *tree.Node) podVolumes {
	var v podVolumes
	for _, item := range spec.At("volumes").Items() {
		for key, value := range item.Pairs() {
			if !value.IsNull() {
				v.add(key.Text, value.TextAt("claimName"))
			}
		}
	}

	return v
}

// add takes one field of a volume, by its name in JSON.
func (v *podVolumes) add(sort, claimName string) {
	switch sort {
	case "name", "configMap", "secret", "projected", "downwardAPI", "hostPath", "image", "gitRepo", "nfs", "csi":
		// The scheduler has no filter for these.
	case "persistentVolumeClaim":
		v.claims = append(v.claims, strings.Clone(claimName))
	case "emptyDir":
		v.hasLocalData = true
	case "ephemeral":
		v.unjudgedVolumes = append(v.unjudgedVolumes, unboundClaims)
	default:
		v.unjudgedVolumes = append(v.unjudgedVolumes, "volumes of the sort "+source.Clip(sort))
	}
}
