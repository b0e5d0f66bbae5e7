global:
  tolerations: []
  nodeSelector: {}

# For the web server, at the top level.
tolerations:
- {key: CriticalAddonsOnly, operator: Exists}
nodeSelector:
  kubernetes.io/os: linux
affinity: {}

# These fall back on the global keys.
workers:
  mail: {tolerations: [], nodeSelector: {}, affinity: {}}
  report: {tolerations: [], nodeSelector: {}, affinity: {}}

agent:
  pluginTolerations: []
  pluginNodeSelector: {}
  pluginNodeAffinity: {}

migrate:
  resources: {limits: {cpu: 1}}
  # tolerations: []

legacy:
  enabled: false
