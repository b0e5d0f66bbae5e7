kind: Pod
spec:
	tolerations: []
