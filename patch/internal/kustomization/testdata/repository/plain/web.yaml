kind: Pod
metadata: {name: web}
