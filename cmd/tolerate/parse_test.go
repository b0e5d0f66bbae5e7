package main

import "testing"

func TestParseWarnsOfOtherLists(t *testing.T) {
	tolerate(`{"tolerations": ["a"], "extraTolerations": ["b"]}`, "parse -o compact").
		require(t, result{0, "a\n", `warning: only the "tolerations" key was read, and not extraTolerations;`})
	tolerate("spec: {taints: ['a=b:NoSchedule'], startupTaints: ['c:NoSchedule']}", "parse --taints -o compact").
		require(t, result{0, "a=b:NoSchedule\n", `warning: only the "taints" key was read, and not spec.startupTaints;`})
	tolerate(`{"tolerations": ["a"], "extraTolerations": []}`, "parse -o compact").require(t, result{0, "a\n", ""})
}

func TestAPlacementWarnsOfOtherLists(t *testing.T) {
	const values = `{"web":{"tolerations":[{"key":"a","operator":"Exists"}],"extraTolerations":[{"key":"b"}]}}`

	for _, flags := range []string{"--placement -", "-t " + values} {
		tolerate(values, "patch --format helm-args "+flags).require(t, result{
			0, "--set-json 'tolerations=[{\"key\":\"a\",\"operator\":\"Exists\"}]'\n",
			`warning: only the "tolerations" key was read, and not web.extraTolerations;`,
		})
	}
}
