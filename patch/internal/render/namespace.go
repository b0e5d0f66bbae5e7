package render

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// namespaceDefaults is what a Namespace's annotations give to its pods.
type namespaceDefaults struct {
	placement codec.Placement
	// These are set if the annotation is there, even if it is empty. An empty one
	// is not the same as none, since it switches off the cluster's own default.
	hasTolerations, hasSelector bool
}

// isSame reports whether two Namespaces do the same to their pods.
func (d namespaceDefaults) isSame(other namespaceDefaults) bool {
	if d.hasTolerations != other.hasTolerations || d.hasSelector != other.hasSelector {
		return false
	}
	return d.placement.Same(site.Tolerations, other.placement) && d.placement.Same(site.NodeSelector, other.placement)
}

// blindNamespaces prints a Namespace for each job.
func blindNamespaces(jobs []Job) (string, error) {
	if err := checkKindsAlike(jobs, namespaceOf); err != nil {
		return "", err
	}

	var documents []string
	for _, j := range jobs {
		document, err := annotatedNamespace(namespaceOf(j), j.Placement, namespaceDefaults{})
		if err != nil {
			return "", err
		}
		documents = append(documents, document)
	}
	return strings.Join(documents, documentSeparator), nil
}

// namespaceOf returns the namespace that a job's target is in, or that it is itself.
func namespaceOf(j Job) string {
	mayBeNamespace := j.Kind == "" || strings.EqualFold(j.Kind, "Namespace")
	if j.Namespace == "" && mayBeNamespace {
		return j.Name
	}

	return j.Namespace
}

// annotatedNamespace prints a Namespace with the annotations for p. Those that it
// has already are printed even if they are now empty, since "kubectl apply" may
// keep or delete one that is left out.
func annotatedNamespace(name string, p codec.Placement, old namespaceDefaults) (string, error) {
	if p.Has(site.NodeAffinity) {
		return "", source.Unsupported(
			"a Namespace's annotations cannot hold node affinity; use a node selector instead")
	}
	if name == "" {
		return "", errors.New("the namespace format needs a target with a namespace")
	}
	if err := checkNamespace(name); err != nil {
		return "", err
	}

	annotations := tree.NewMap()
	if p.Has(site.Tolerations) || old.hasTolerations {
		list := tree.ListOf(p.Tolerations, shape.Toleration)
		annotations.Add(wellknown.NamespaceTolerations, tree.String(list.JSON()))
	}
	if p.Has(site.NodeSelector) || old.hasSelector {
		annotations.Add(wellknown.NamespaceSelector, tree.String(p.NodeSelector.String()))
	}

	metadata := tree.NewMap().Add("name", tree.String(name)).Add("annotations", annotations)
	return header("v1", "Namespace", metadata).YAML(), nil
}

func checkNamespace(name string) error {
	if reasons := validation.IsDNS1123Label(name); len(reasons) > 0 {
		return fmt.Errorf("invalid namespace %q: %s", name, reasons[0])
	}
	return nil
}

// mergedNamespaces prints the namespaces that the targets name, or else those that
// the objects name. The change starts from the defaults of each that is given.
func mergedNamespaces(m merge) (string, error) {
	if len(m.pass.TolerateOnly) > 0 {
		return "", errKindsAlike
	}

	given, mentioned, err := m.readNamespaces()
	if err != nil {
		return "", err
	}

	names := targetedNamespaces(m.pass.Targets)
	if len(names) == 0 {
		names = mentioned
	}
	if len(names) == 0 {
		return "", errors.New("neither the objects nor the target name a namespace; give one")
	}

	var documents []string
	for _, name := range names {
		outcome, err := m.change.Apply(given[name].placement)
		if err != nil {
			return "", err
		}
		document, err := annotatedNamespace(name, outcome.After, given[name])
		if err != nil {
			return "", err
		}
		documents = append(documents, document)
	}
	return strings.Join(documents, documentSeparator), nil
}

// targetedNamespaces returns the targets' namespaces in order, each once.
func targetedNamespaces(targets []workload.Target) []string {
	var names []string
	for _, t := range targets {
		if t.Namespace != "" && !slices.Contains(names, t.Namespace) {
			names = append(names, t.Namespace)
		}
	}
	return names
}

// readNamespaces returns the defaults of the Namespaces among the objects, and
// the sorted names of those and of the namespaces that the other objects are in.
func (m merge) readNamespaces() (given map[string]namespaceDefaults, mentioned []string, _ error) {
	given = map[string]namespaceDefaults{}
	names := map[string]bool{}
	for d := range m.pass.Documents(m.file.Stream()) {
		for o := range d.Objects() {
			if !o.Is("", "Namespace") {
				names[o.Namespace] = true
				continue
			}

			defaults, fault := readDefaults(o.Root)
			if fault != nil {
				m.pass.Fail(d, o.ID, fault)
				break
			}
			if earlier, isRepeat := given[o.Name]; isRepeat && !earlier.isSame(defaults) {
				m.pass.Fail(d, o.ID, source.Errorf(o.Root.Start, "",
					"it is given twice, with different defaults; give only the current one"))
				break
			}

			given[o.Name] = defaults
			names[o.Name] = true
		}
	}

	delete(names, "")
	return given, slices.Sorted(maps.Keys(names)), m.pass.Err
}

// readDefaults reads a Namespace's annotations, and refuses whatever a check does.
//
// It also refuses a variable in an annotation that is printed again. A check only
// warns of that, but here its text would be lost.
func readDefaults(root *tree.Node) (namespaceDefaults, *source.Error) {
	tolerations := root.At("metadata", "annotations", wellknown.NamespaceTolerations)
	selector := root.At("metadata", "annotations", wellknown.NamespaceSelector)

	var decoder codec.Decoder
	placement := decoder.NamespaceDefaults(root, codec.EveryFeature())
	for _, fault := range decoder.Faults {
		isPrintedAgain := fault.Node == tolerations || fault.Node == selector
		if isPrintedAgain || !fault.Warning {
			return namespaceDefaults{}, fault.AsError()
		}
	}

	defaults := namespaceDefaults{
		placement:      placement,
		hasTolerations: !tolerations.IsNull(),
		hasSelector:    !selector.IsNull(),
	}
	return defaults, nil
}
