{{ include "shop.workload" (dict "kind" "Deployment" "name" (print .Release.Name "-web")
  "tolerations" .Values.tolerations "nodeSelector" .Values.nodeSelector "affinity" .Values.affinity) }}
{{- range $name, $worker := .Values.workers }}
{{- $spread := dict "podAntiAffinity" (dict "requiredDuringSchedulingIgnoredDuringExecution" (list (dict "topologyKey" $name))) }}
---
{{ include "shop.workload" (dict "kind" "Deployment" "name" $name
  "tolerations" ($worker.tolerations | default $.Values.global.tolerations)
  "nodeSelector" (merge (dict) $worker.nodeSelector $.Values.global.nodeSelector)
  "affinity" ($worker.affinity | default $spread)) }}
{{- end }}
---
{{- $always := list (dict "key" "node.kubernetes.io/not-ready" "operator" "Exists") }}
{{ include "shop.workload" (dict "kind" "DaemonSet" "name" "agent"
  "tolerations" (concat $always .Values.agent.pluginTolerations) "nodeSelector" .Values.agent.pluginNodeSelector
  "affinity" (empty .Values.agent.pluginNodeAffinity | ternary nil (dict "nodeAffinity" .Values.agent.pluginNodeAffinity))) }}
{{- if .Values.legacy.enabled }}
---
{{ include "shop.workload" (dict "kind" "StatefulSet" "name" "legacy") }}
{{- end }}
