package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// In the manual, "go" blocks are compiled, "sh" blocks must succeed, and
// "console" blocks must print what they show. "bash" blocks are for working on
// this repository, and would run these tests again. "shell" blocks need a feature
// gate, so TestAdmissionPolicy runs them.
var fence = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$")

func eachPage(t *testing.T, visit func(t *testing.T, blocks [][]string)) {
	for _, page := range append(must(filepath.Glob(root+"/docs/*.md")), root+"/README.md", root+"/CONTRIBUTING.md") {
		t.Run(
			filepath.Base(page),
			func(t *testing.T) { visit(t, fence.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1)) },
		)
	}
}

// What a snippet may take for granted.
const snippetHeader = `package snippets

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/caarlos0/env/v11"
	"github.com/go-viper/mapstructure/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"github.com/urfave/cli/v3"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"MODULE/match"
	"MODULE/match/fleet"
	"MODULE/nodeselector"
	"MODULE/patch"
	"MODULE/toleration"
	"MODULE/toleration/tolerationtest"
)

var (
	t          *testing.T
	ctx        context.Context
	c          client.Client
	deployment *appsv1.Deployment
	pod        *corev1.Pod
	node       *corev1.Node
	spec       corev1.PodSpec
	manifest   []byte
	placement  patch.Placement
	myMatcher  func([]corev1.Toleration, []corev1.Taint) bool
)

var _ = []any{flag.Var, fmt.Sprint, cmp.Diff, types.JSONPatchType, field.NewPath, match.Pin, nodeselector.And, patch.Add, toleration.For, tolerationtest.Seeds}
`

func TestDocsCompile(t *testing.T) {
	header := strings.ReplaceAll(snippetHeader, "MODULE", modulePath)

	snippets := header
	eachPage(t, func(t *testing.T, blocks [][]string) {
		for _, block := range blocks {
			language, code := block[1], block[2]

			switch {
			case language != "go":
			case !strings.HasPrefix(code, "package "):
				snippets += fmt.Sprintf("\nfunc _() error {\n%s\nreturn nil\n}\n", code)
			case strings.Contains(code, "\nfunc Test"):
				require.Contains(t, folder{TB: t}.run(compile(t, "test -vet=off -c", "whole_test.go", code)), "PASS")
			default:
				compile(t, "build", "whole.go", code)
			}
		}
	})

	require.NotEqual(t, header, snippets)
	compile(t, "build", "snippets.go", snippets)
}

// compile builds a file as if it were a package of this module, and returns the path of the result.
func compile(t *testing.T, command, name, code string) string {
	f := newFolder(t, map[string]string{name: code})
	overlay := map[string]map[string]string{"Replace": {"testdata/snippets/" + name: filepath.Join(f.dir, name)}}
	f.write("overlay.json", string(must(json.Marshal(overlay))))

	result := filepath.Join(f.dir, "result")
	here := folder{TB: t}
	here.run("go "+command, "-overlay", filepath.Join(f.dir, "overlay.json"), "-o", result, "./testdata/snippets")

	return result
}

func TestDocsRun(t *testing.T) {
	need(t, "tolerate")
	need(t, "helm")
	eachPage(t, func(t *testing.T, blocks [][]string) {
		isRun := func(block []string) bool { return block[1] == "sh" || block[1] == "console" }
		if !slices.ContainsFunc(blocks, isRun) {
			return
		}
		c := docsCluster(t)
		for _, block := range blocks {
			switch block[1] {
			case "sh":
				// The README's commands are run in a clone, and the import goes beside one.
				c.run(
					"sh -ec",
					strings.NewReplacer("go run ./", "go run -C '"+root+"' ./", "../tolerate", root).Replace(block[2]),
				)
			case "console":
				for step := range strings.SplitSeq(strings.TrimPrefix(block[2], "$ "), "\n$ ") {
					command, want, _ := strings.Cut(step, "\n")
					got, _, _ := c.try("", "sh", "-c", "exec 2>&1; "+command)
					require.Equal(t, strings.TrimSpace(want), strings.TrimSpace(got), command)
				}
			}
		}
	})
}

// docsCluster has the files and objects that the manual speaks of.
func docsCluster(t *testing.T) cluster {
	need(t, "tolerate")
	c := newCluster(t)
	c.installOCM()
	c.create(newNode(t, "batch-1", "pool=batch:NoSchedule,gpu=a100:NoSchedule", map[string]string{"pool": "batch"}))
	c.create(newNode(t, "web-1", "", map[string]string{"pool": "web"}))
	c.pipe(`---
{apiVersion: v1, kind: Namespace, metadata: {name: open-cluster-management-hub}}
---
{apiVersion: operator.open-cluster-management.io/v1, kind: Klusterlet, metadata: {name: klusterlet}}
---
{apiVersion: addon.open-cluster-management.io/v1alpha1, kind: ClusterManagementAddOn, metadata: {name: cluster-proxy}, spec: {}}
`, "kubectl", "apply", "-f", "-")
	c.pipe(deploymentYAML("coredns", ""), "kubectl", "apply", "-n", "kube-system", "-f", "-")
	t.Cleanup(func() { c.run("kubectl delete klusterlets,clustermanagementaddons --all") })

	c.write("kubeconfig", string(plane.env.KubeConfig))
	c.env = []string{
		"KUBECONFIG=" + filepath.Join(c.dir, "kubeconfig"),
		"HELM_DATA_HOME=" + filepath.Join(c.dir, "helm"),
	}
	for _, name := range []string{"hub", "cluster1"} {
		c.run("kubectl config set-context --cluster envtest --user envtest", name)
	}
	c.write("manifests/report.yaml", deploymentYAML("report", "nodeSelector: {pool: batch}"))
	c.write("flux-system/gotk-components.yaml", deploymentYAML("source-controller", ""))
	c.write("flux-system/kustomization.yaml", "resources: [gotk-components.yaml]\n")
	c.write("web.yaml", deploymentYAML("web", ""))
	c.write("repo/web.yaml", deploymentYAML("web", ""))
	c.write("repo/shop.yaml", helmRelease)
	c.write(
		"repo/source.yaml",
		"apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: shop}\n"+
			"spec: {url: 'oci://example.com/shop', ref: {tag: 1.0.0}}\n",
	)
	c.write("repo/upstream.yaml", fluxKustomization)
	require.NoError(t, os.CopyFS(filepath.Join(c.dir, "shop"), os.DirFS("testdata/shop")))
	c.runShop()
	c.write("main.go", recipe(t, "../README.md", "package main"))
	require.NoError(t, os.CopyFS(filepath.Join(c.dir, "chart"), os.DirFS("testdata/chart")))
	return c
}

// runShop starts the Pods whose eviction the manual foretells.
func (c cluster) runShop() {
	require.NoError(
		c,
		client.IgnoreAlreadyExists(c.Create(c.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "shop"}})),
	)
	for _, name := range []string{"web-5d9-a", "web-5d9-b"} {
		owner := metav1.OwnerReference{
			APIVersion: "apps/v1",
			Kind:       "ReplicaSet",
			Name:       "web-5d9",
			UID:        "web-5d9",
			Controller: new(true),
		}
		c.create(&corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace:       "shop",
				Name:            name,
				OwnerReferences: []metav1.OwnerReference{owner},
			},
			Spec: corev1.PodSpec{Containers: container(), NodeName: "web-1"},
		})
	}
	c.Cleanup(func() {
		require.NoError(
			c,
			c.DeleteAllOf(c.ctx, &corev1.Pod{}, client.InNamespace("shop"), client.GracePeriodSeconds(0)),
		)
	})
}

// recipe returns the one block of a page that has some text.
func recipe(t *testing.T, page, text string) string {
	blocks := fence.FindAllStringSubmatch(string(must(os.ReadFile(filepath.Join(root, "docs", page)))), -1)
	blocks = slices.DeleteFunc(blocks, func(block []string) bool { return !strings.Contains(block[2], text) })
	require.Len(t, blocks, 1)
	return blocks[0][2]
}

func TestCoreDNSRecipeWorksTwice(t *testing.T) {
	c := docsCluster(t)
	for range 2 {
		c.run("sh -ec", recipe(t, "jobs.md", "get deployment coredns"))
		require.Equal(
			t,
			"example.com/worker",
			c.run("kubectl -n kube-system get deployment coredns -o jsonpath={..tolerations[*].key}"),
		)
	}
}

func TestFluxRecipeWorksBeforeBootstrap(t *testing.T) {
	need(t, "tolerate")
	f := newFolder(t, nil)
	f.run("sh -ec", recipe(t, "jobs.md", "touch gotk-components.yaml"))
	f.write("staging/flux-system/gotk-components.yaml", f.run("flux install --export"))
	require.Equal(t, 4, strings.Count(f.run("kustomize build staging/flux-system"), "key: dedicated"))
}
