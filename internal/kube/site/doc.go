// Package site knows where objects keep their placement, finds those places, and revises
// their fields. It works on trees, and knows nothing of what the fields mean.
//
// A [Site] is a pattern, and a [Place] is where that pattern leads in one object. The [Catalog]
// gives each [Kind] its sites, from the built-in table, from a CustomResourceDefinition, or from
// a path that the user gave.
//
// An Argo Workflow, for example, has the sites "spec" and "spec.templates.*". In this object,
//
//	spec:
//	  tolerations: [{key: batch, operator: Exists}]
//	  templates:
//	  - name: build
//	  - name: train
//	    tolerations: [{key: gpu, operator: Exists}]
//
// [Locate] finds three places: spec, spec.templates[0] and spec.templates[1]. The first is the
// outer place of the other two. The template "build" sets no tolerations, so [Place.Source] says
// that it gets those of spec. The template "train" sets its own, and [Place.Hidden] says that they
// hide those of spec.
//
// To change a field, get an [Edit] from its place, and give the edits to [Revise].
package site
