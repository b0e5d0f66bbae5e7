# A Helm 4 post-renderer that places every workload of a chart, hooks included.
# It needs tolerate on PATH, and takes the flags of "tolerate add":
#
#   helm plugin install examples/postrenderer
#   helm install web ./chart --post-renderer tolerate --post-renderer-args=--toleration=pool=batch:NoSchedule
apiVersion: v1
type: postrenderer/v1
name: tolerate
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
  - command: tolerate
    args: [add]
