// Package tolerationtest checks your own handling of tolerations against the
// behaviour of Kubernetes, without a cluster. It works like testing/fstest:
//
//	if err := tolerationtest.TestMatcher(myMatcher); err != nil {
//		t.Fatal(err)
//	}
//
// Most tests need only one of the checks.
//
// # Checks
//
// A check calls your function with many inputs. If your function gives a wrong answer
// or panics, the check's error shows the smallest failing input that it found.
//
//   - [TestMatcher] checks a function that matches tolerations against taints.
//   - [TestValidator] checks a function that validates a toleration.
//   - [TestParser] and [TestTaintParser] check parsers.
//   - [TestTaintMerge] checks a function that adds taints to a node.
//
// # Tables of cases
//
// For table-driven tests, [ValidationCases], [TaintCases], [SelectorCases],
// [SchedulingCases], [MatchCases] and [EvictionCases] return inputs with answers
// that were recorded from real Kubernetes programs. The answers of [NotationCases]
// are model-labelled from this module's grammar. Each case names its source.
//
// # Property tests and fuzzing
//
// A [Generator] makes random tolerations, taints, nodes and pod specs. [Seeds] returns
// texts for a parser's fuzz corpus. [ByMeaning] makes cmp.Diff compare tolerations by
// their behaviour, and not by how they are written.
package tolerationtest
