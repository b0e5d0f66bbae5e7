package main

func Example() {
	main()
	// Output:
	// batch-1: untolerated taint pool=batch:NoExecute (tolerations[0] is pool=batch:NoSchedule: the effect differs); untolerated taint gpu=a100:NoSchedule
	// web-1: nodeSelector needs pool=batch (the node has pool=web)
	// with gpu=a100:NoSchedule,pool=batch:NoExecute, eligible nodes: 1
}
