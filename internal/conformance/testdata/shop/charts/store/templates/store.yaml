{{ include "shop.workload" (dict "kind" "StatefulSet" "name" .Chart.Name
  "tolerations" (tpl .Values.tolerations . | fromYamlArray)
  "nodeSelector" (.Values.nodeSelector | default .Values.global.nodeSelector) "affinity" .Values.affinity) }}
