package site

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

// Learn adds the kind that a CustomResourceDefinition defines, in each of its versions. It ignores
// any other object.
//
// A definition in which no tolerations are found teaches nothing, and is no error. Its kind stays
// unknown, so an object of that kind is still named if it seems to hold a pod spec.
func (c *Catalog) Learn(o manifest.Object) {
	if !o.Is("apiextensions.k8s.io", "CustomResourceDefinition") {
		return
	}

	spec := o.Root.At("spec")

	// In apiextensions.k8s.io/v1beta1, the spec itself may have the one version and the schema.
	versions := spec.At("versions").Items()
	if len(versions) == 0 {
		versions = []*tree.Node{spec}
	}

	for _, version := range versions {
		kind := Kind{
			APIVersion: spec.TextAt("group") + "/" + cmp.Or(version.TextAt("name"), version.TextAt("version")),
			Name:       strings.Clone(spec.TextAt("names", "kind")),
			Taught:     true,
		}
		if MakesNoPods(manifest.ID{APIVersion: kind.APIVersion, Kind: kind.Name}) {
			continue
		}

		schema := cmp.Or(version.At("schema", "openAPIV3Schema"), spec.At("validation", "openAPIV3Schema"))
		kind.search(schema, nil, 0)
		kind.forbidHiding()

		// A version without tolerations is kept too, or it would be read as its siblings are.
		hasTolerations := len(kind.Sites) > 0 || len(kind.Uneditable) > 0
		if hasTolerations || len(versions) > 1 {
			c.learned = c.learned.with(kind)
		}
	}
}

// search finds the sites at and below a schema. required is how many steps of the path to it
// cannot be created.
func (k *Kind) search(schema *tree.Node, path Path, required int) {
	properties := schema.At("properties")
	for key := range properties.Pairs() {
		if IsPodsList(key.Name()) {
			k.Declared = append(k.Declared, path.then(Step{Kind: Key, Name: strings.Clone(key.Name())}))
		}
	}

	if IsNotForNodes(properties) {
		return
	}

	k.addSite(schema, path, required)

	for key, property := range properties.Pairs() {
		name := strings.Clone(key.Name())
		isForTheServer := name == "status" || name == "metadata"
		if len(path) == 0 && isForTheServer {
			continue
		}

		k.search(property, path.then(Step{Kind: Key, Name: name}), requiredFor(schema, name, path, required))
	}

	// No item of a list, and no field with a free key, can be made up.
	if items := schema.At("items"); items.Is(tree.Map) {
		k.search(items, path.then(Step{Kind: EveryItem}), len(path)+1)
	}

	if values := schema.At("additionalProperties"); values.Is(tree.Map) {
		k.search(values, path.then(Step{Kind: Every}), len(path)+1)
	}
}

// requiredFor returns how many steps must exist before a field is written into the map at path.
func requiredFor(schema *tree.Node, field string, path Path, required int) int {
	if isCreatableWith(schema, field) {
		return required
	}

	return len(path)
}

// addSite adds the map that a schema describes, if it has a list of tolerations.
func (k *Kind) addSite(schema *tree.Node, path Path, required int) {
	properties := schema.At("properties")
	lists, texts := tolerationsAmong(properties)

	// A map is one site, which the list with the plainest name gets.
	slices.SortStableFunc(lists, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	otherLists := lists[min(1, len(lists)):]

	for _, name := range slices.Concat(texts, otherLists) {
		k.Uneditable = append(k.Uneditable, path.then(Step{Kind: Key, Name: name}))
	}

	if len(lists) == 0 {
		return
	}

	list := lists[0]
	s := Site{
		Path:        path,
		Fields:      fieldsBeside(properties, list),
		Required:    requiredFor(schema, list, path, required),
		Learned:     true,
		EntryFields: entryFields(properties.At(list)),
	}

	if limit := properties.At(list, "maxItems"); limit != nil {
		// A limit that is no number reads as 0, which is no limit. No server takes such a schema.
		s.MostEntries, _ = limit.Int()
	}

	for f, steps := range s.Fields {
		if !properties.At(steps[0], "default").IsEmpty() {
			s.Preset = append(s.Preset, f)
		}
	}

	k.Sites = append(k.Sites, s)
}

// forbidHiding narrows what is created in a kind with several sites. A part of the application is
// never created, since that may switch it on. Nor is a site that may replace an outer one.
func (k *Kind) forbidHiding() {
	if len(k.Sites) < 2 {
		return
	}

	sitesOfPart := map[string]int{}
	for _, s := range k.Sites {
		sitesOfPart[keyOf(Holder(s.Path.Names()))]++
	}

	for i := range k.Sites {
		s := &k.Sites[i]
		part := Holder(s.Path.Names())
		s.Required = max(s.Required, len(part))

		// Count the sites of this part and of the parts around it, this site included.
		around := 0
		for depth := range len(part) + 1 {
			around += sitesOfPart[keyOf(part[:depth])]
		}

		if around > 1 {
			s.Required = len(s.Path)
		}
	}
}
