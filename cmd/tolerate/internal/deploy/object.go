package deploy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// maxFileBytes is the library's limit on a text.
const maxFileBytes = 128 << 20

var errEncrypted = errors.New("it is encrypted with SOPS; verify a decrypted copy")

// Object is one object that would be deployed, or a document without a kind.
type Object struct {
	patch.Target
	JSON []byte
	// IsRelease is set if the object only stands for others, which have an [Output] or a [Gap] of their own.
	IsRelease bool
	// IsEncrypted is set if SOPS has encrypted some of its values.
	IsEncrypted bool

	// unknownVariables are those that Flux fills in from something which is not in the repository.
	unknownVariables []string
}

// Group returns the API group, which is "" for the core kinds.
func (o Object) Group() string {
	group, _, hasGroup := strings.Cut(o.APIVersion, "/")
	if !hasGroup {
		return ""
	}

	return group
}

// decode reads the object as the API server does, to which "Values" is not "values".
func (o Object) decode(into any) error {
	if err := kubejson.Unmarshal(o.JSON, into); err != nil {
		return fmt.Errorf("%s has a field of the wrong type: %w", o, err)
	}

	return nil
}

// documents are objects that may still be changed. Once they are final, they take less memory as Objects.
type documents []*unstructured.Unstructured

func parse(text []byte) (documents, error) {
	var docs documents
	for doc, err := range patch.Objects(bytes.NewReader(text)) {
		if err != nil {
			return nil, err
		}
		if len(doc.Object) > 0 {
			docs = append(docs, doc)
		}
	}

	return docs, nil
}

// parseOutput is parse for what a program has printed. A position in that is of no use to the user.
func parseOutput(name string, text []byte) (documents, error) {
	docs, err := parse(text)

	var parseErr *toleration.ParseError
	if errors.As(err, &parseErr) {
		return nil, fmt.Errorf("line %d of what %s printed: %s", parseErr.Line, name, parseErr.Message())
	}

	return docs, err
}

func (docs documents) objects() ([]Object, error) {
	objects := make([]Object, len(docs))
	for i, doc := range docs {
		target := patch.Target{
			APIVersion: doc.GetAPIVersion(),
			Kind:       doc.GetKind(),
			Namespace:  doc.GetNamespace(),
			Name:       doc.GetName(),
		}

		text, err := json.Marshal(doc.Object)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", target, err)
		}

		objects[i] = Object{Target: target, JSON: text, IsEncrypted: isEncrypted(doc)}
	}

	return objects, nil
}

func isEncrypted(doc *unstructured.Unstructured) bool {
	sops, _ := doc.Object["sops"].(map[string]any)

	return sops["mac"] != nil
}

// defaultNamespace does what applying them in a namespace does.
func (docs documents) defaultNamespace(namespace string) {
	for _, doc := range docs {
		if doc.GetNamespace() == "" && doc.GetKind() != "" && namespace != "" {
			doc.SetNamespace(namespace)
		}
	}
}

func (docs documents) addLabels(more map[string]string) {
	if len(more) == 0 {
		return
	}

	for _, doc := range docs {
		labels := doc.GetLabels()
		if labels == nil {
			labels = map[string]string{}
		}
		for key, value := range more {
			labels[key] = value
		}
		doc.SetLabels(labels)
	}
}

// readFile returns the text of a regular file. Opening anything else could block.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &os.PathError{Op: "read", Path: path, Err: errNotRegular}
	case info.Size() > maxFileBytes:
		return nil, &os.PathError{Op: "read", Path: path, Err: errFileTooLarge}
	}

	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // nothing was written, so nothing can be lost

	return io.ReadAll(io.LimitReader(f, maxFileBytes))
}

var (
	errNotRegular   = errors.New("it is not a regular file")
	errFileTooLarge = errors.New("it is larger than 128 MiB, which is the limit")
)

// Mentions reports whether a text may have a word in it. One with NUL bytes is in UTF-16, where a search would miss it.
func Mentions(text []byte, word string) bool {
	return bytes.Contains(text, []byte(word)) || bytes.IndexByte(text, 0) >= 0
}

func containsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}
