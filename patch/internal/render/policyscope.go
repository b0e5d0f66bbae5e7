package render

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/selection"

	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// policyKind is a kind of object that a policy changes.
type policyKind struct {
	name, apiVersion, group, resource string
	operations                        []string
	podSpec                           string // a dotted path
}

const (
	podKind       = "Pod"
	daemonSetKind = "DaemonSet"
)

func policyKinds() []policyKind {
	return []policyKind{
		// The server refuses most changes to a live Pod's placement, and the whole update with them.
		{name: podKind, apiVersion: "v1", resource: "pods", operations: []string{"CREATE"}, podSpec: "spec"},
		// Its controller chooses nodes by the template, so a toleration that only the pods get comes too late.
		{
			name: daemonSetKind, apiVersion: "apps/v1", group: "apps", resource: "daemonsets",
			operations: []string{"CREATE", "UPDATE"}, podSpec: "spec.template.spec",
		},
	}
}

// isPickedBy reports whether a target allows the kind, which it may spell in any letter case.
func (k policyKind) isPickedBy(t workload.Target) bool {
	allowsKind := t.Kind == "" || strings.EqualFold(t.Kind, k.name)
	return allowsKind && (t.APIVersion == "" || t.APIVersion == k.apiVersion)
}

// policyScope is what one policy covers: one kind, of one target. So a target's
// policies have the same names whichever other targets come with it.
type policyScope struct {
	kind         policyKind
	namespace    string // empty for all
	labels       []metav1.LabelSelectorRequirement
	skipsDaemons bool // DaemonSets are left out, and so are their pods
}

// policyScopes returns what the jobs cover, each once, in an order that does not depend on theirs.
func policyScopes(scope workload.Scope, jobs []Job) ([]policyScope, error) {
	for _, kind := range slices.Concat(scope.ExcludeKinds, scope.TolerateOnly) {
		if !policySees(workload.Target{Kind: kind}) {
			return nil, source.Unsupported("an admission policy sees only Pods and DaemonSets, "+
				"so it cannot make an exception for %q; %s", kind, pickPodsInstead)
		}
	}

	byName := map[string]policyScope{}
	for _, j := range jobs {
		if err := checkPolicyTarget(j.Target); err != nil {
			return nil, err
		}
		labels, err := labelRequirements(j.Target)
		if err != nil {
			return nil, err
		}

		for _, kind := range policyKinds() {
			if !kind.isPickedBy(j.Target) || scope.Excludes(kind.name) {
				continue
			}
			s := policyScope{kind, j.Namespace, labels, scope.Excludes(daemonSetKind)}
			byName[s.name()] = s
		}
	}
	if len(byName) == 0 {
		return nil, errors.New("an admission policy is for Pods and DaemonSets, and both are excluded")
	}

	var scopes []policyScope
	names := slices.Sorted(maps.Keys(byName))
	for _, kind := range policyKinds() {
		for _, name := range names {
			if byName[name].kind.name == kind.name {
				scopes = append(scopes, byName[name])
			}
		}
	}
	return scopes, nil
}

const pickPodsInstead = "pick the pods by their namespace and labels instead"

func policySees(t workload.Target) bool {
	return slices.ContainsFunc(policyKinds(), func(k policyKind) bool { return k.isPickedBy(t) })
}

// checkPolicyTarget refuses what a policy cannot tell from a Pod. To pass over it would widen the target.
func checkPolicyTarget(t workload.Target) error {
	switch {
	case !policySees(t):
		return source.Unsupported("an admission policy sees only v1 Pods and apps/v1 DaemonSets, and not %q; %s",
			strings.TrimSpace(t.APIVersion+" "+t.Kind), pickPodsInstead)
	case t.Name != "":
		return source.Unsupported(
			"an admission policy takes no name, since most pods get theirs after it has run; %s", pickPodsInstead)
	case len(t.Path) > 0:
		return source.Unsupported("an admission policy takes no path, since it changes pod specs; %s", pickPodsInstead)
	case t.Namespace != "":
		return checkNamespace(t.Namespace)
	default:
		return nil
	}
}

// labelRequirements returns a target's label selector in one spelling, so that
// "b=2,a=1" and "a in (1),b==2" name the same policy.
func labelRequirements(t workload.Target) ([]metav1.LabelSelectorRequirement, error) {
	selector, err := t.Selector()
	if err != nil {
		return nil, err
	}

	operators := map[selection.Operator]metav1.LabelSelectorOperator{
		selection.Equals:       metav1.LabelSelectorOpIn,
		selection.DoubleEquals: metav1.LabelSelectorOpIn,
		selection.In:           metav1.LabelSelectorOpIn,
		selection.NotEquals:    metav1.LabelSelectorOpNotIn,
		selection.NotIn:        metav1.LabelSelectorOpNotIn,
		selection.Exists:       metav1.LabelSelectorOpExists,
		selection.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
	}

	byText := map[string]metav1.LabelSelectorRequirement{}
	parsed, _ := selector.Requirements() // a parsed selector always has them
	for _, r := range parsed {
		operator, ok := operators[r.Operator()]
		if !ok {
			return nil, source.Unsupported("an admission policy cannot compare a label with a number, as in %q; "+
				"list the values instead, as in \"%s in (1,2)\"", r.String(), r.Key())
		}
		one := metav1.LabelSelectorRequirement{Key: r.Key(), Operator: operator, Values: r.Values().List()}
		byText[requirementText(one)] = one
	}

	var requirements []metav1.LabelSelectorRequirement
	for _, text := range slices.Sorted(maps.Keys(byText)) {
		requirements = append(requirements, byText[text])
	}
	return requirements, nil
}

// requirementText goes into the policies' names, so it must not change.
func requirementText(r metav1.LabelSelectorRequirement) string {
	return fmt.Sprintf("%s %s %s;", r.Key, r.Operator, strings.Join(r.Values, ","))
}

func (s policyScope) isForPods() bool { return s.kind.name == podKind }

// name is that of the policy and of its binding, as in tolerate-placement.pods.kube-system.
// Users' clusters hold it, so it must not change. No namespace has a dot, so two scopes never share a name.
func (s policyScope) name() string {
	name := wellknown.Placement + "." + s.kind.resource
	if len(s.labels) > 0 {
		var text []byte
		for _, r := range s.labels {
			text = append(text, requirementText(r)...)
		}
		digest := sha256.Sum256(text)
		name += fmt.Sprintf("-%x", digest[:6])
	}
	if s.namespace != "" {
		name += "." + s.namespace
	}
	return name
}

func (s policyScope) metadata() *tree.Node {
	return tree.NewMap().Add("name", tree.String(s.name()))
}

// describe says in a sentence what the policy covers.
func (s policyScope) describe() string {
	objects := s.kind.name + "s"
	if len(s.labels) > 0 {
		objects += " with the labels below"
	}
	if s.namespace == "" {
		return "For " + objects + " in the whole cluster, kube-system included."
	}
	return "For " + objects + " in the namespace " + s.namespace + "."
}

// constraints returns the policy's matchConstraints.
func (s policyScope) constraints() *tree.Node {
	rule := tree.NewMap().
		Add("apiGroups", tree.NewList(tree.String(s.kind.group))).
		Add("apiVersions", tree.NewList(tree.Keyword("v1"))).
		Add("resources", tree.NewList(tree.Keyword(s.kind.resource))).
		Add("operations", tree.ListOf(s.kind.operations, tree.Keyword))
	constraints := tree.NewMap().Add("resourceRules", tree.NewList(rule))

	if s.namespace != "" {
		byName := shape.Labels(map[string]string{corev1.LabelMetadataName: s.namespace})
		constraints.Add("namespaceSelector", tree.NewMap().Add("matchLabels", byName))
	}

	// An objectSelector does not see a DaemonSet's template, so a match condition picks those.
	if len(s.labels) > 0 && s.isForPods() {
		constraints.Add("objectSelector", tree.NewMap().Add("matchExpressions", tree.ListOf(s.labels, requirement)))
	}
	return constraints
}

func requirement(r metav1.LabelSelectorRequirement) *tree.Node {
	fields := tree.NewMap().Add("key", tree.String(r.Key)).Add("operator", tree.Keyword(string(r.Operator)))
	if len(r.Values) > 0 {
		fields.Add("values", tree.ListOf(r.Values, tree.String))
	}
	return fields
}
