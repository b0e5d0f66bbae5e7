// Package bridge is the one place that converts between the exported types of
// package patch and their inner mirrors.
//
// The mirrors exist because an exported type is declared in its own package,
// which the inner packages cannot import: patch imports them. For the same
// reason this package cannot name patch's types, so it describes their shapes.
// If a field is added on one side only, the conversion no longer compiles.
//
//	scope := bridge.Scope(exportedScope)
//	report := bridge.Report[patch.Report](pass.Report())
//
// Placement, Target and ParseError have the very fields of their mirrors, so
// Go's own conversion serves for those.
package bridge

import (
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// targetShape is that of patch.Target.
type targetShape = struct {
	APIVersion    string   `json:"apiVersion,omitempty"`
	Kind          string   `json:"kind,omitempty"`
	Namespace     string   `json:"namespace,omitempty"`
	Name          string   `json:"name,omitempty"`
	LabelSelector string   `json:"labelSelector,omitempty"`
	Path          []string `json:"path,omitempty"`
}

// scopeShape is that of patch.Scope.
type scopeShape[Target ~targetShape, Origin ~int, Catalog any] = struct {
	Targets      []Target
	ExcludeKinds []string
	Origin       Origin
	Catalog      *Catalog
	TolerateOnly []string
}

// findingShape is that of patch.Finding.
type findingShape[Target ~targetShape, Severity ~string] = struct {
	Target   Target   `json:"target"`
	Line     int      `json:"line"`
	Column   int      `json:"column"`
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Field    string   `json:"field"`
	Message  string   `json:"message"`
}

// reportShape is that of patch.Report.
type reportShape[Target, Finding any] = struct {
	Picked       int
	Changed      []Target
	Findings     []Finding
	PassedOver   []Finding
	TargetErrors []error
}

// placementShape is that of patch.Placement.
type placementShape = struct {
	Tolerations  toleration.List      `json:"tolerations,omitempty"`
	NodeSelector nodeselector.Labels  `json:"nodeSelector,omitempty"`
	NodeAffinity *corev1.NodeAffinity `json:"nodeAffinity,omitempty"`
}

// Kinds is what patch.Catalog embeds. It has no exported field or method, so
// embedding it adds nothing to the API.
type Kinds struct {
	catalog site.Catalog
}

func (k *Kinds) inner() *site.Catalog {
	return &k.catalog
}

// catalogPointer is a *patch.Catalog.
type catalogPointer[Catalog any] interface {
	*Catalog
	inner() *site.Catalog
}

// Catalog returns what a *patch.Catalog holds. For nil that is an empty catalog,
// which knows the built-in table.
func Catalog[C any, P catalogPointer[C]](exported P) *site.Catalog {
	if exported == nil {
		return new(site.Catalog)
	}

	return exported.inner()
}

// Scope converts a patch.Scope. The result has a copy of the catalog, so a pass
// may teach it the CRDs that it meets without changing the caller's.
func Scope[S ~scopeShape[T, O, C], T ~targetShape, O ~int, C any, P catalogPointer[C]](exported S) workload.Scope {
	from := scopeShape[T, O, C](exported)
	catalog := *Catalog(P(from.Catalog))

	scope := workload.Scope{
		Catalog:      &catalog,
		ExcludeKinds: from.ExcludeKinds,
		TolerateOnly: from.TolerateOnly,
		Origin:       workload.Origin(from.Origin), // both packages number the origins alike
	}
	for _, target := range from.Targets {
		scope.Targets = append(scope.Targets, workload.Target(target))
	}

	return scope
}

// Change converts a patch.Change. A nil change stays nil, and is refused when it is applied.
func Change[C ~func(*P) error, P ~placementShape](exported C) workload.Change {
	if exported == nil {
		return nil
	}

	return func(inner *codec.Placement) error {
		// Go converts no pointer to a pointer to a type parameter, so the change gets a shallow copy.
		placement := P(*inner)
		err := exported(&placement)
		*inner = codec.Placement(placement)

		return err
	}
}

// Report converts to a patch.Report.
func Report[R ~reportShape[T, F], T ~targetShape, F ~findingShape[T, S], S ~string](inner workload.Report) R {
	return R(reportShape[T, F]{
		Picked:       inner.Picked,
		Changed:      Targets[T](inner.Changed),
		Findings:     findings[F](inner.Findings),
		PassedOver:   findings[F](inner.PassedOver),
		TargetErrors: inner.TargetErrors,
	})
}

// Targets converts to a slice of patch.Target, which is nil if there are none.
func Targets[T ~targetShape](inner []workload.Target) []T {
	var exported []T
	for _, target := range inner {
		exported = append(exported, T(target))
	}

	return exported
}

// findings converts to a slice of patch.Finding. The two strings are patch's
// SeverityError and SeverityWarning.
func findings[F ~findingShape[T, S], T ~targetShape, S ~string](inner []workload.Finding) []F {
	var exported []F
	for _, f := range inner {
		severity := S("error")
		if f.Warning {
			severity = "warning"
		}

		exported = append(exported, F(findingShape[T, S]{
			Target:   T(f.Target),
			Line:     f.Line,
			Column:   f.Column,
			Severity: severity,
			Code:     f.Code,
			Field:    f.Field,
			Message:  f.Text(),
		}))
	}

	return exported
}
