package conformance

import (
	"encoding/json"
	"fmt"
	"go/format"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"golang.org/x/text/unicode/norm"

	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"

	ourhcl "tolerate.example/tolerate/internal/text/hcl"
)

func generatedLists(count uint64) []toleration.List {
	lists := []toleration.List{
		nil,
		toleration.MustParseList("a:NoExecute:9223372036854775807,b:NoExecute:-9223372036854775808,for=null"),
	}
	for seed := range count {
		g := tolerationtest.NewGenerator(seed)
		g.Features.ComparisonOperators = true
		lists = append(lists, g.Tolerations())
	}
	return lists
}

func requireSameLists(t *testing.T, want []toleration.List, asJSON string) {
	var got []toleration.List
	require.NoError(t, json.Unmarshal([]byte(asJSON), &got))
	require.Len(t, got, len(want))
	for i := range want {
		require.True(t, want[i].Equal(got[i]), "%v, %v", want[i], got[i])
	}
}

func TestTofuReadsHCL(t *testing.T) {
	lists := generatedLists(100)
	var locals, names []string
	for i, l := range lists {
		text, err := toleration.HCL.Format(l)
		require.NoError(t, err)
		locals = append(locals, fmt.Sprintf("locals {\n  l%d = %s\n}\n", i, strings.ReplaceAll(text, "\n", "\n  ")))
		names = append(names, fmt.Sprint("local.l", i))
	}
	config := strings.Join(locals, "")
	f := newFolder(
		t,
		map[string]string{"main.tf": config + "output \"it\" { value = [" + strings.Join(names, ",") + "] }"},
	)
	require.Equal(t, config, f.pipe(config, "tofu", "fmt", "-"))
	f.run("tofu apply -auto-approve")
	requireSameLists(t, lists, f.run("tofu output -json it"))
}

func TestReadsWhatTofuConsolePrints(t *testing.T) {
	f := newFolder(t, map[string]string{"main.tf": `
variable "typed" {
  type    = list(object({ key = string, operator = optional(string), value = optional(string), effect = string, toleration_seconds = optional(number) }))
  default = [{ key = "pool", value = "batch", effect = "NoSchedule" }, { key = "drain", operator = "Exists", effect = "NoExecute", toleration_seconds = 300 }]
}
variable "none" {
  type    = list(object({ key = string }))
  default = []
}`})
	const both = "pool=batch:NoSchedule,drain:NoExecute:300"
	for expression, want := range map[string]string{
		"var.typed": both, "[for t in var.typed : t]": both, "{ tolerations = var.typed }": both,
		"jsonencode(var.typed)": both, "yamlencode(var.typed)": both, "{ tolerations = yamlencode(var.typed) }": both,
		"toset([var.typed[0]])": "pool=batch:NoSchedule", `tomap({ key = "a", value = "b" })`: "a=b", "var.none": "",
	} {
		t.Run(expression, func(t *testing.T) {
			printed := f.pipe(expression, "tofu", "console")
			got, err := toleration.ParseList(printed)
			require.NoError(t, err, printed)
			require.Equal(t, want, got.String())
		})
	}
}

// The root module has the oldest k8s.io, with the fewest constants.
func TestCompilerReadsGo(t *testing.T) {
	lists := generatedLists(100)
	program := `package main
import ("encoding/json"; "os"; corev1 "k8s.io/api/core/v1"; "k8s.io/utils/ptr")
func main() { _ = json.NewEncoder(os.Stdout).Encode([][]corev1.Toleration{`
	for _, l := range lists {
		text, err := toleration.Go.Format(l)
		require.NoError(t, err)
		formatted, err := format.Source([]byte(text))
		require.NoError(t, err)
		require.Equal(t, text, string(formatted))
		program += text + ",\n"
	}
	f := newFolder(t, map[string]string{"main.go": program + "})}"})
	requireSameLists(t, lists, f.run("go -C", root, "run", filepath.Join(f.dir, "main.go")))
}

// Where both readers take a text they agree, and ours takes all that is made of literals.
func FuzzHCLAgainstHashicorp(f *testing.F) {
	for _, s := range tolerationtest.Seeds() {
		f.Add(s)
	}
	for _, s := range []string{`"a\u00e9\n$${x}%%{y}$"`, `""#=`, `[1e3, 010, -1.50, true, null]`, `{"a b": (1), c = [[]],}`, "a = 1\nb \"c\" {\n d = \"e\"\n}"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Theirs normalises Unicode, which no valid key or value has, and takes "\r" for no line break.
		if strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\t' }) {
			return
		}
		theirs, isLiteral := hashicorpReads(text)
		if !isLiteral {
			return
		}
		ours, fault := ourhcl.Read(text)
		if fault != nil {
			// It refuses some roundabout ways to write a constant, by name.
			require.Regexp(t, `only literals|the limit`, fault.Message(), text)
			return
		}
		requireSameValue(t, theirs, ours)
	})
}

func hashicorpReads(text string) (value cty.Value, isLiteral bool) {
	expression, problems := hclsyntax.ParseExpression([]byte(text+"\n"), "", hcl.InitialPos)
	if !problems.HasErrors() {
		return literalValue(expression)
	}
	file, problems := hclsyntax.ParseConfig([]byte(text+"\n"), "", hcl.InitialPos)
	body, ok := file.Body.(*hclsyntax.Body)
	if !ok || problems.HasErrors() {
		return value, false
	}
	return bodyValue(body)
}

func literalValue(e hclsyntax.Expression) (value cty.Value, isLiteral bool) {
	isLiteral = true
	//nolint:errcheck // the result is only what the visitor returns
	hclsyntax.VisitAll(e, func(n hclsyntax.Node) hcl.Diagnostics {
		switch n := n.(type) {
		case *hclsyntax.TupleConsExpr,
			*hclsyntax.ObjectConsExpr,
			*hclsyntax.ObjectConsKeyExpr,
			*hclsyntax.TemplateExpr,
			*hclsyntax.ParenthesesExpr:
		case *hclsyntax.LiteralValueExpr:
			// Printing 1e999999999 would take for ever.
			isLiteral = isLiteral &&
				(n.Val.Type() != cty.Number || max(n.Val.AsBigFloat().MantExp(nil), -n.Val.AsBigFloat().MantExp(nil)) < 300)
		case *hclsyntax.UnaryOpExpr:
			_, ofLiteral := n.Val.(*hclsyntax.LiteralValueExpr)
			isLiteral = isLiteral && ofLiteral
		default:
			isLiteral = false
		}
		return nil
	})
	if !isLiteral {
		return value, false
	}
	value, problems := e.Value(nil)
	return value, !problems.HasErrors()
}

func bodyValue(body *hclsyntax.Body) (cty.Value, bool) {
	fields := map[string]cty.Value{}
	for name, attribute := range body.Attributes {
		value, ok := literalValue(attribute.Expr)
		if !ok {
			return value, false
		}
		fields[name] = value
	}
	for _, block := range body.Blocks {
		value, ok := bodyValue(block.Body)
		if _, isRepeated := fields[block.Type]; !ok || isRepeated {
			return value, false
		}
		fields[block.Type] = value
	}
	return cty.ObjectVal(fields), true
}

func requireSameValue(t *testing.T, theirs cty.Value, ours *tree.Node) {
	switch kind := theirs.Type(); {
	case theirs.IsNull():
		require.True(t, ours.IsNull())
	case kind.IsTupleType():
		require.Len(t, ours.Items(), theirs.LengthInt())
		for i, item := range theirs.AsValueSlice() {
			requireSameValue(t, item, ours.Kids[i])
		}
	case kind.IsObjectType():
		fields := map[string]*tree.Node{}
		for key, value := range ours.Pairs() {
			fields[norm.NFC.String(key.Text)] = value
		}
		require.Len(t, fields, theirs.LengthInt())
		for name, value := range theirs.AsValueMap() {
			requireSameValue(t, value, fields[name])
		}
	case ours.Style == tree.Block:
		require.Equal(t, strings.Fields(theirs.AsString()), strings.Fields(ours.Text), "a heredoc keeps its margin")
	default:
		text, err := convert.Convert(theirs, cty.String)
		require.NoError(t, err)
		require.Equal(t, text.AsString(), norm.NFC.String(ours.Text))
		require.Equal(t, kind == cty.String, ours.Type() == tree.Text)
	}
}
