// Package operator is an operator's API, with a Placement as a field.
// +kubebuilder:object:generate=true
// +groupName=example.com
// +versionName=v1
package operator

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/patch"
)

// Cache is a custom resource.
// +kubebuilder:object:root=true
type Cache struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              CacheSpec `json:"spec"`
}

// CacheSpec is its spec.
type CacheSpec struct {
	Placement patch.Placement  `json:"placement,omitempty"`
	Backup    *patch.Placement `json:"backup,omitempty"`
}
