package conformance

import (
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/patch"
)

// releasedOwner reads an object, and gives the owner that its first argument names the placement in its second.
const releasedOwner = `package main

import (
	"encoding/json"
	"os"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"` + modulePath + `/patch"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func main() {
	var obj unstructured.Unstructured
	check(json.NewDecoder(os.Stdin).Decode(&obj))

	want, err := patch.ParsePlacement([]byte(os.Args[2]))
	check(err)
	_, err = patch.Owner(os.Args[1]).Edit(&obj, want, &patch.Options{Path: []string{"spec", "pools", "*"}})
	check(err)
	check(json.NewEncoder(os.Stdout).Encode(&obj))
}
`

// Records of unnamed items hold digests that the release does not know of. Its owners must still share the object.
func TestTheReleaseSharesUnnamedItems(t *testing.T) {
	f := secondRelease.source(t)
	f.write("owner/main.go", releasedOwner)
	f.run("go build -buildvcs=false -o owner/owner ./owner")

	read := func(text string) *unstructured.Unstructured {
		obj := &unstructured.Unstructured{}
		require.NoError(t, obj.UnmarshalJSON([]byte(text)))

		return obj
	}
	released := func(obj *unstructured.Unstructured, name, want string) *unstructured.Unstructured {
		return read(f.pipe(string(must(obj.MarshalJSON())), f.dir+"/owner/owner", name, want))
	}
	today := func(obj *unstructured.Unstructured, name patch.Owner, want string) *unstructured.Unstructured {
		next := obj.DeepCopy()
		must(
			name.Edit(
				next,
				must(patch.ParsePlacement([]byte(want))),
				&patch.Options{Path: []string{"spec", "pools", "*"}},
			),
		)

		return next
	}

	const ssd, nothing = "nodeSelector: {disk: ssd}", "{}"
	users := read(folder{TB: t, dir: root}.read("patch/testdata/owner/unnamed.json"))

	old := released(users, "a", ssd)
	require.Equal(t, old, today(old, "a", ssd), "an upgrade writes nothing")
	require.Equal(t, users, today(old, "a", nothing))

	marked := today(users, "a", ssd)
	require.Equal(t, marked, released(marked, "a", ssd), "nor does a downgrade")
	require.Equal(t, users, released(marked, "a", nothing))

	shared := released(marked, "b", ssd)
	require.Equal(t, shared, today(shared, "a", ssd))
	require.Equal(t, users, released(today(shared, "a", nothing), "b", nothing))
	require.Equal(t, users, today(released(shared, "b", nothing), "a", nothing))
}
