package main

func Example() {
	main()
	// Output:
	// countsEntries: tolerations [{"operator":"Exists"}] against taints [{"key":"d","effect":"NoSchedule"},{"key":"d","effect":"NoExecute"}]: got false, but the scheduler says true
	// anyTaint: tolerations [{"key":"gpu"}] against taints [{"key":"gpu","effect":"NoExecute"},{"key":"e","effect":"NoSchedule"}]: got true, but the scheduler says false
	// everyEffect: tolerations [] against taints [{"key":"d","effect":"PreferNoSchedule"}]: got false, but the scheduler says true
}
