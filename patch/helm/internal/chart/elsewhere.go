package chart

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// A chart's pods are not all among its workloads. An operator makes more, and takes their
// placement from a ConfigMap, a flag or a custom resource. This file names the signs of that.

// mostNames is how many keys or objects one warning lists.
const mostNames = 8

// noteOtherUses records where the markers of a probe show, other than as a placement.
func (s *search) noteOtherUses(marked rendering, byMarker map[string]*key) {
	// A marker may be in a workload that it has made unreadable, and the search names that.
	for _, k := range byMarker {
		k.tried = len(marked.unreadable) == 0
	}

	note := func(o manifest.Object, specs []*podSpec) {
		for _, marker := range markersIn(o) {
			k := byMarker[marker]
			if k != nil && !slices.ContainsFunc(specs, k.reaches) && !slices.Contains(k.showsIn, o.ID) {
				k.showsIn = append(k.showsIn, o.ID)
			}
		}
	}

	for _, o := range marked.others {
		note(o, nil)
	}
	for _, specs := range byWorkload(s.specs) {
		if now := marked.specs[specs[0]]; now != nil {
			note(now.object, specs)
		}
	}
}

// markersIn returns the markers in an object, also those in the middle of a string.
func markersIn(o manifest.Object) []string {
	texts := []string{o.Root.JSON()}
	if o.Is("", "Secret") {
		for _, value := range o.Root.At("data").Pairs() {
			if plain, err := base64.StdEncoding.DecodeString(value.Text); err == nil {
				texts = append(texts, string(plain))
			}
		}
	}

	var markers []string
	for _, after := range strings.Split(strings.Join(texts, "\n"), markerPrefix)[1:] {
		digits := len(after) - len(strings.TrimLeft(after, "0123456789"))
		markers = append(markers, markerPrefix+after[:digits])
	}

	return markers
}

// isExpectedToChange reports whether a user who asks for the whole chart would expect a key to get the change.
func (s *search) isExpectedToChange(k *key) bool {
	return !k.guessed && len(s.Pass.Targets) == 0 && alters(s.Change, k.field, k.current.Placement)
}

// warnOfOtherUses names the keys that place no workload, and what else the keys of a plan change.
func (s *search) warnOfOtherUses(p plan) []workload.Finding {
	var warnings []workload.Finding
	var settings, unread []string

	for _, k := range s.keys {
		path := site.Dotted(k.path)
		isLeft := k.tried && !k.reachesAny() && s.isExpectedToChange(k)

		switch {
		case len(k.showsIn) > 0 && slices.Contains(p.keys, k):
			warnings = append(warnings, warning(finding.SharedKey, fmt.Sprintf(
				"%s also changes %s; check that you want that", path, describe(k.showsIn))))
		case isLeft && len(k.showsIn) > 0:
			settings = append(settings, fmt.Sprintf("%s (in %s)", path, describe(k.showsIn[:1])))
		case isLeft && !s.isIdle(k):
			unread = append(unread, path)
		}
	}

	if len(settings) > 0 {
		warnings = append(warnings, warning(finding.OtherKey,
			"these keys were left alone, since no workload reads them, but an operator may use them for its pods: "+
				listOf(settings)+"; set them by hand if those pods should move too"))
	}
	if len(unread) > 0 {
		warnings = append(warnings, warning(finding.OtherKey,
			"these keys were left alone, since the chart does not use them with your values: "+
				listOf(unread)+"; set them by hand if you enable those parts of the chart"))
	}

	return warnings
}

// isIdle reports whether there is a plain reason why a key shows nowhere: its part of the chart
// is switched off or is a test, or it is a fallback that narrower keys hide.
func (s *search) isIdle(k *key) bool {
	if k.breadth != narrow {
		return true
	}

	for depth, step := range k.path {
		part := s.merged.At(k.path[:depth]...)
		isOff := slices.ContainsFunc([]string{"enabled", "enable", "create"}, func(name string) bool {
			return part.At(name).Type() == tree.Boolean && !part.At(name).IsTrue()
		})
		if isOff || strings.HasPrefix(step, "test") {
			return true
		}
	}

	return false
}

// warnOfUnknownKinds names the custom kinds in scope of which nothing is known, unless the pass has named them.
func (s *search) warnOfUnknownKinds(passedOver []workload.Finding) []workload.Finding {
	seen := map[string]bool{}
	for _, f := range passedOver {
		seen[f.Target.Kind] = true
	}

	var kinds []string
	for _, o := range s.others {
		if seen[o.Kind] || s.isWorkload(o) || runsNoPods(o.ID) || !s.Pass.LeavesToCatalog(o) {
			continue
		}

		seen[o.Kind] = true
		kinds = append(kinds, o.Kind+"."+manifest.Group(o.APIVersion))
	}
	if len(kinds) == 0 {
		return nil
	}

	message := "the chart also renders kinds that are not known: " + listOf(kinds) +
		"; if they make pods, give their CRDs, or the kind and the path of their tolerations"

	return []workload.Finding{warning(finding.UnknownKind, message)}
}

// runsNoPods reports whether an object is of Kubernetes itself, or of a group that charts
// often use and that only configures something.
func runsNoPods(id manifest.ID) bool {
	const groups = "k8s.io monitoring.coreos.com cert-manager.io external-secrets.io traefik.io containo.us " +
		"istio.io cilium.io projectcalico.org metallb.io kyverno.io gatekeeper.sh openshift.io gke.io " +
		"cloud.google.com linkerd.io konghq.com projectcontour.io secrets-store.csi.x-k8s.io"

	group := manifest.Group(id.APIVersion)
	if !strings.Contains(group, ".") || site.MakesNoPods(id) {
		return true
	}

	return slices.ContainsFunc(strings.Fields(groups), func(known string) bool {
		return group == known || strings.HasSuffix(group, "."+known)
	})
}

func describe(ids []manifest.ID) string {
	var names []string
	for _, id := range ids {
		names = append(names, workload.TargetOf(id).String())
	}

	return listOf(names)
}

func listOf(names []string) string {
	return strings.Join(spell.Few(names, mostNames), ", ")
}
