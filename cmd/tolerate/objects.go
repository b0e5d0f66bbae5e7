package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/toleration"
)

// JSON past this size is streamed, and so has no limit. Smaller files are read
// whole, so that their errors have lines.
const streamFrom = 4 << 20

// eachObject visits the Kubernetes objects in the files that paths stand for.
func (a *app) eachObject(paths []string, visit func(m tree.Manifest) error) error {
	files, err := expand(paths)
	if err != nil {
		return err
	}
	for _, path := range files {
		if err := a.objectsInFile(path, visit); err != nil {
			return err
		}
	}
	return nil
}

func (a *app) objectsInFile(path string, visit func(m tree.Manifest) error) error {
	file, size, err := a.open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	r := bufio.NewReaderSize(file, streamFrom)
	head, _ := r.Peek(streamFrom)
	in := input{path: path}
	if text := bytes.TrimPrefix(head, []byte(source.BOM)); len(head) == streamFrom && isJSONStart(text) {
		_, _ = r.Discard(len(head) - len(text)) // cannot fail: it has been peeked
		err = streamJSON(json.NewDecoder(r), visit)
	} else if in, err = readAll(path, r, size); err == nil {
		err = objectsIn(in.text, nil, visit)
	}
	if err != nil {
		return input{path: path}.blame(err)
	}
	return nil
}

func isJSONStart(text []byte) bool {
	first := bytes.TrimLeft(text, " \t\r\n[{")
	return bytes.HasPrefix(first, []byte(`"`)) && bytes.ContainsAny(text[:len(text)-len(first)], "[{")
}

// objectsIn visits the objects in text, which are items of list if that is not nil.
func objectsIn(text []byte, list *tree.Node, visit func(m tree.Manifest) error) error {
	f, refusal := source.DecodeManifest(text)
	if refusal != nil {
		return (*toleration.ParseError)(refusal)
	}
	for d, fault := range tree.Documents(f.Text) {
		if fault != nil {
			return (*toleration.ParseError)(f.Locate(fault))
		}
		d.List = cmp.Or(d.List, list)
		for m := range d.Manifests() {
			if err := visit(m); err != nil {
				return (*toleration.ParseError)(f.Locate(&source.Error{At: m.Root.Start, Err: err}))
			}
		}
	}
	return nil
}

func streamJSON(d *json.Decoder, visit func(m tree.Manifest) error) error {
	for {
		start, err := d.Token()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case start == json.Delim('['):
			err = streamItems(d, nil, visit)
		case start == json.Delim('{'):
			err = streamObject(d, visit)
		case err == nil:
			err = errors.New("expected a JSON object")
		}
		if parse := new(toleration.ParseError); errors.As(err, &parse) {
			err = parse.Err // its position is within one item
		}
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return fmt.Errorf("near byte %d: %w", d.InputOffset(), err)
		}
	}
}

// streamObject visits an object, or each of its items if it is a list.
func streamObject(d *json.Decoder, visit func(m tree.Manifest) error) error {
	fields := map[string]json.RawMessage{}
	isList := false
	for d.More() {
		token, err := d.Token()
		if err != nil {
			return err
		}
		if name, _ := token.(string); name != "items" {
			var value json.RawMessage
			err = d.Decode(&value)
			fields[name] = value
		} else if token, err = d.Token(); token == json.Delim('[') {
			list, _ := tree.FromValue(fields)
			isList = true
			err = streamItems(d, list, visit)
		}
		if err != nil {
			return err
		}
	}
	if _, err := d.Token(); err != nil || isList {
		return err
	}
	text, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	return objectsIn(text, nil, visit)
}

func streamItems(d *json.Decoder, list *tree.Node, visit func(m tree.Manifest) error) error {
	var item json.RawMessage
	for d.More() {
		if err := d.Decode(&item); err != nil {
			return err
		}
		if err := objectsIn(item, list, visit); err != nil {
			return err
		}
	}
	_, err := d.Token()
	return err
}

// whole returns an object with its kind, which an item of a typed list may lack.
func whole(m tree.Manifest) *tree.Node {
	return m.Root.With([]string{"apiVersion"}, tree.String(m.APIVersion)).With([]string{"kind"}, tree.String(m.Kind))
}

func unstructuredOf(m tree.Manifest) *unstructured.Unstructured {
	content, _ := whole(m).Value().(map[string]any)
	return &unstructured.Unstructured{Object: content}
}
