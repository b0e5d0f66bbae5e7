package deploy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/internal/text/spell"
)

// substituteSwitch is the label or the annotation that keeps Flux's variables out of an object.
const substituteSwitch = "kustomize.toolkit.fluxcd.io/substitute"

type postBuild struct {
	Substitute     map[string]string `json:"substitute"`
	SubstituteFrom []struct {
		Kind string `json:"kind"`
		Name string `json:"name"`
	} `json:"substituteFrom"`
}

// variables are what Flux fills into the objects of a Kustomization.
type variables struct {
	known   map[string]string
	unknown map[string]bool // these are set, but to what is not known
	// isOpen is set if any variable that is not known may be set, by a source that is not in the repository.
	isOpen bool
}

func (b *builder) variablesOf(n *node, release Object, spec *postBuild) (variables, error) {
	v := variables{known: map[string]string{}, unknown: map[string]bool{}}
	if spec == nil {
		return v, nil
	}

	// Each source overrides those before it, and the inline variables override all.
	for _, source := range spec.SubstituteFrom {
		s, err := b.findSettings(n, release, source.Kind, source.Name)
		switch {
		case errors.Is(err, errNotFound):
			// Even an optional one may be in the cluster, and may set any of them.
			v.isOpen = true
			clear(v.known)
		case err != nil:
			return variables{}, err
		}

		v.set(s)
	}
	v.set(settings{data: spec.Substitute})

	return v, nil
}

func (v variables) set(s settings) {
	for name, value := range s.data {
		v.unknown[name] = s.isUncertain
		v.known[name] = strings.ReplaceAll(value, "\n", "")
		if s.isUncertain {
			delete(v.known, name)
		}
	}
}

// substituteIn fills the variables into some objects. One that is not known stays as it is written.
func (v variables) substituteIn(docs documents) ([]Object, error) {
	// Without any variable, Flux leaves the objects alone.
	if len(v.unknown) == 0 && !v.isOpen {
		return docs.objects()
	}

	var objects []Object
	var problems []error
	for _, doc := range docs {
		filled, err := v.substituteInOne(doc)
		objects = append(objects, filled...)
		problems = append(problems, err)
	}

	return objects, errors.Join(problems...)
}

func (v variables) substituteInOne(doc *unstructured.Unstructured) ([]Object, error) {
	isOff := doc.GetLabels()[substituteSwitch] == "disabled" || doc.GetAnnotations()[substituteSwitch] == "disabled"

	objects, err := documents{doc}.objects()
	if err != nil || isOff || !Mentions(objects[0].JSON, "$") {
		return objects, err
	}

	// Flux works on the YAML, so a variable may stand for a number, a list or a map.
	text, err := yaml.Marshal(doc.Object)
	if err != nil {
		return nil, err
	}

	e := expansion{variables: v}
	docs, err := parseOutput("Flux's variables", []byte(e.expand(string(text), 0)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", objects[0], err)
	}

	objects, err = docs.objects()
	slices.Sort(e.unfilled)
	for i := range objects {
		objects[i].unknownVariables = slices.Compact(e.unfilled)
	}

	return objects, err
}

// unknownVariablesError is for a release, where a variable may decide anything that it deploys.
func (o Object) unknownVariablesError() error {
	const maxNames = 5

	if len(o.unknownVariables) == 0 {
		return nil
	}

	return fmt.Errorf("it depends on %s, which could not be filled in; "+
		"give a file with the plain ConfigMap or Secret of substituteFrom as one more path",
		strings.Join(spell.Few(o.unknownVariables, maxNames), ", "))
}

// maxNesting is how deep the default of a variable may hold further variables.
const maxNesting = 10

// expansion fills variables into one text.
type expansion struct {
	variables
	unfilled []string
}

func (e *expansion) expand(text string, depth int) string {
	var out strings.Builder

	for {
		before, after, found := strings.Cut(text, "$")
		out.WriteString(before)

		switch {
		case !found:
			return out.String()
		case strings.HasPrefix(after, "$"):
			out.WriteString("$") // "$${a}" is the text "${a}"
			text = after[1:]
		case strings.HasPrefix(after, "{"):
			end := closingBrace(after)
			if end < 0 {
				e.unfilled = append(e.unfilled, `a "${" that is not closed`)
				return out.String() + "$" + after
			}

			out.WriteString(e.valueOf(after[1:end], depth))
			text = after[end+1:]
		default:
			out.WriteString("$")
			text = after
		}
	}
}

// closingBrace returns the position of the brace that ends the variable at the start of a text, or -1.
func closingBrace(text string) int {
	open := 1
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '{' && text[i-1] == '$':
			open++
		case text[i] == '}':
			open--
		}

		if open == 0 {
			return i
		}
	}

	return -1
}

// valueOf returns what "${expression}" stands for. It knows a name alone, and a name with a default.
func (e *expansion) valueOf(expression string, depth int) string {
	operation := strings.TrimLeftFunc(expression, func(r rune) bool {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	})
	name := strings.TrimSuffix(expression, operation)

	fallback, isUnderstood := "", operation == ""
	for _, operator := range []string{":=", ":-", "="} {
		if rest, ok := strings.CutPrefix(operation, operator); ok {
			fallback, isUnderstood = rest, depth < maxNesting
		}
	}

	value, isKnown := e.known[name]
	switch {
	case !isUnderstood || !isKnown && (e.isOpen || e.unknown[name]):
		e.unfilled = append(e.unfilled, "${"+name+"}")
		return "${" + expression + "}"
	case value == "":
		return e.expand(fallback, depth+1)
	default:
		return value
	}
}
