// Package tolerationtest is the reference against which other projects can test
// their own handling of tolerations, in the manner of testing/fstest.
//
// One call checks a matcher, a validator, a parser or a merge of taints, and
// reports the smallest input on which it disagrees:
//
//	if err := tolerationtest.TestMatcher(myMatcher); err != nil {
//		t.Fatal(err)
//	}
//
// For table-driven tests, [ValidationCases], [SchedulingCases] and the like
// return answers recorded from real Kubernetes binaries; each case says where
// its answer came from. For property tests and fuzzers there are a [Generator]
// and [Seeds]. [ByMeaning] makes cmp.Diff compare tolerations by what they do.
package tolerationtest
