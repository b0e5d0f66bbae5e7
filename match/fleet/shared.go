package fleet

import (
	"encoding/binary"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/rule/term"
)

// sharedParts lets the typed Pods of a cluster share what they have in common, in
// whatever order and however many calls they come. Only the call that holds the
// cluster's lock for writers uses it.
type sharedParts struct {
	templates map[string]sharedTemplate
	demands   map[string]*demands
	key       []byte // reused from one pod to the next
}

type sharedTemplate struct {
	*template
	isInvalid bool
}

// mostShared keeps the memory level while workloads come and go. Forgetting a part loses
// nothing but its being shared.
const mostShared = 20_000

func remember[Part sharedTemplate | *demands](parts map[string]Part, key []byte, part Part) map[string]Part {
	if parts == nil || len(parts) == mostShared {
		parts = map[string]Part{}
	}
	parts[string(key)] = part

	return parts
}

func (s *sharedParts) templateOf(spec *corev1.PodSpec, isLive, isDaemonSet bool) sharedTemplate {
	own := codec.Placement{Tolerations: spec.Tolerations, NodeSelector: spec.NodeSelector}
	if spec.Affinity != nil {
		own.NodeAffinity = spec.Affinity.NodeAffinity
	}

	s.key = append(s.key[:0], byte(oneIf(isLive)), byte(oneIf(isDaemonSet)))
	s.key = appendKey(s.key, own)
	for i := range term.Preferred(own.NodeAffinity) {
		s.key = appendMessage(s.key, &term.Preferred(own.NodeAffinity)[i]) // they may be invalid
	}

	found, isKnown := s.templates[string(s.key)]
	if !isKnown {
		found.template = &template{own: own.Clone(), isLive: isLive, isDaemonSet: isDaemonSet}
		found.isInvalid = !isLive && own.FirstError() != nil
		s.templates = remember(s.templates, s.key, found)
	}

	return found
}

func (s *sharedParts) demandsOf(spec *corev1.PodSpec, status *corev1.PodStatus) *demands {
	isResizing := status != nil && slices.ContainsFunc(resizeConditions(), func(name string) bool {
		return slices.ContainsFunc(
			status.Conditions,
			func(c corev1.PodCondition) bool { return string(c.Type) == name },
		)
	})
	if isResizing {
		return demandsOf(&corev1.Pod{Spec: *spec.DeepCopy(), Status: *status.DeepCopy()})
	}

	s.key = appendDemandsKey(s.key[:0], spec)

	found := s.demands[string(s.key)]
	if found == nil {
		found = demandsOf(&corev1.Pod{Spec: *spec.DeepCopy()})
		s.demands = remember(s.demands, s.key, found)
	}

	return found
}

// appendDemandsKey appends a text that is the same for two specs only if they are alike in
// the fields of demandsExcerpt.
func appendDemandsKey(key []byte, spec *corev1.PodSpec) []byte {
	key = appendWords(key, spec.PriorityClassName, textOf(spec.PreemptionPolicy), textOf(spec.RuntimeClassName))
	key = strconv.AppendBool(key, spec.HostNetwork)
	if spec.Priority != nil {
		key = strconv.AppendInt(key, int64(*spec.Priority), 10)
	}

	key = appendAmounts(append(key, 'o'), spec.Overhead)
	if spec.Resources != nil {
		key = appendMessage(append(key, 'r'), spec.Resources)
	}

	for _, containers := range [...][]corev1.Container{spec.InitContainers, spec.Containers} {
		key = append(key, 'l')
		for i := range containers {
			key = appendContainer(append(key, 'c'), &containers[i])
		}
	}

	for i := range spec.TopologySpreadConstraints {
		key = appendMessage(append(key, 's'), &spec.TopologySpreadConstraints[i])
	}
	if spec.Affinity != nil && spec.Affinity.PodAffinity != nil {
		key = appendMessage(append(key, 'a'), spec.Affinity.PodAffinity)
	}
	if spec.Affinity != nil && spec.Affinity.PodAntiAffinity != nil {
		key = appendMessage(append(key, 'n'), spec.Affinity.PodAntiAffinity)
	}

	return key
}

func appendContainer(key []byte, c *corev1.Container) []byte {
	key = appendWords(key, textOf(c.RestartPolicy))
	key = appendAmounts(key, c.Resources.Requests)
	key = appendAmounts(key, c.Resources.Limits)

	for i := range c.Ports {
		key = appendMessage(append(key, 'p'), &c.Ports[i])
	}

	return key
}

func appendAmounts(key []byte, amounts corev1.ResourceList) []byte {
	names := make([]corev1.ResourceName, 0, 8)
	for name := range amounts {
		names = append(names, name)
	}
	slices.Sort(names)

	for _, name := range names {
		amount := amounts[name]
		digits, exponent := amount.AsCanonicalBytes(appendWords(key, string(name)))
		key = binary.AppendVarint(append(digits, 'e'), int64(exponent))
	}

	return append(key, 0)
}

// message is a type of k8s.io/api. Its protobuf encoding is the quickest text that only an equal value has.
type message interface {
	Size() int
	MarshalToSizedBuffer([]byte) (int, error)
}

func appendMessage(key []byte, m message) []byte {
	size := m.Size()
	key = binary.AppendUvarint(key, uint64(size))
	key = append(key, make([]byte, size)...)
	_, _ = m.MarshalToSizedBuffer(key[len(key)-size:]) //nolint:errcheck // these types have no field that can fail

	return key
}

// textOf returns an optional string, or "".
func textOf[Text ~string](text *Text) string {
	if text == nil {
		return ""
	}

	return string(*text)
}
