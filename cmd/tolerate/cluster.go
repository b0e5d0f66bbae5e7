package main

import (
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"tolerate.example/tolerate/internal/kinds"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// readNodes keeps only what matching needs of each Node.
func (a *app) readNodes(path string, progress *progress) ([]*corev1.Node, error) {
	if path == "" {
		return nil, errors.New(`give --nodes, a file from "kubectl get nodes -o json" or "-o yaml"`)
	}
	var nodes []*corev1.Node
	err := a.eachObject([]string{path}, func(m tree.Manifest) error {
		if m.Kind != "Node" || kinds.Group(m.APIVersion) != "" {
			return nil
		}
		slim := tree.NewMap()
		for _, field := range [][]string{{"metadata", "name"}, {"metadata", "labels"}, {"spec", "taints"}, {"spec", "unschedulable"}} {
			slim = slim.With(field, m.Root.At(field...))
		}
		node := new(corev1.Node)
		if err := utiljson.Unmarshal([]byte(slim.JSON()), node); err != nil {
			return fmt.Errorf("the Node %s: %w", m.Root.TextAt("metadata", "name"), err)
		}
		nodes = append(nodes, node)
		progress.show("read %d nodes", len(nodes))
		return nil
	})
	if err == nil && len(nodes) == 0 {
		err = fmt.Errorf(`%s: there are no Nodes in it; make it with "kubectl get nodes -o json"`, displayName(path))
	}
	return nodes, err
}

// workload is a placement as its pods would have it.
type workload struct {
	target patch.Target
	patch.Placement
	own      toleration.List // without what Kubernetes adds
	daemon   bool
	boundTo  string
	inactive toleration.List // what the cluster's features leave unmatched
}

func (w workload) spec() *corev1.PodSpec {
	return &corev1.PodSpec{Tolerations: w.Tolerations, NodeSelector: w.NodeSelector, Affinity: &corev1.Affinity{NodeAffinity: w.NodeAffinity}}
}

func (a *app) readWorkloads(paths []string, progress *progress) ([]workload, error) {
	var all []workload
	err := a.eachObject(paths, func(m tree.Manifest) error {
		root := whole(m).With([]string{"status"}, nil)
		text := []byte(root.With([]string{"metadata", "managedFields"}, nil).JSON())
		found, err := patch.Find(text)
		if parse := new(toleration.ParseError); errors.As(err, &parse) {
			return parse.Err // its position is in text, and not in the file
		}
		if len(found) == 0 && !kinds.IsBuiltinGroup(m.APIVersion) {
			findings, _ := patch.Check(text, a.features)
			for _, f := range findings {
				a.note("warning: %s is passed over: its kind is unknown, though %s looks like a pod spec", f.Target, f.Field)
			}
		}
		for _, w := range found {
			spec := root.At(w.Target.Path...)
			if len(found) == 1 {
				w.Target.Path = nil
			}
			all = append(all, a.asScheduled(w, root, spec))
		}
		progress.show("read %d workloads", len(all))
		return err
	})
	if err == nil && len(all) == 0 {
		err = errors.New("there is no Pod, and no workload of a known kind, to explain")
	}
	return all, err
}

// asScheduled applies the defaults that the workload's kind would get.
func (a *app) asScheduled(found patch.Workload, root, spec *tree.Node) workload {
	w := workload{target: found.Target, Placement: found.Placement, own: found.Placement.Tolerations}
	w.daemon = found.Target.Kind == "DaemonSet" || root.TextAt("metadata", "ownerReferences", "0", "kind") == "DaemonSet"
	w.boundTo = strings.Clone(spec.TextAt("nodeName"))
	switch {
	case found.Target.Kind == "DaemonSet":
		w.Tolerations = match.WithDaemonSetDefaults(&corev1.PodSpec{Tolerations: w.Tolerations, HostNetwork: spec.At("hostNetwork").Value() == true})
	case found.Target.Kind != "Pod" || !root.IsLive():
		w.Tolerations = match.WithPodDefaults(w.Tolerations)
	}
	w.Tolerations = w.Tolerations.Effective(a.features)
	w.inactive = w.own.Without(w.Tolerations)
	return w
}
