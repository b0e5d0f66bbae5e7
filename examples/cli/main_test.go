package main

func Example() {
	run([]string{
		"--toleration", "gpu",
		"--toleration", "key=pool,value=batch,effect=NoSchedule",
		"--node-selector", "pool=batch",
	})
	// Output:
	// tolerations: gpu,pool=batch:NoSchedule
	// nodeSelector: map[pool:batch]
}
