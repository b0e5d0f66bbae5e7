apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: pre-upgrade}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: main, image: example.com/main}]
      tolerations: {{ .Values.migrate.tolerations | default (list (dict "key" "migrations" "operator" "Exists")) | toJson }}
      nodeSelector: {{ toJson .Values.migrate.nodeSelector }}
      affinity: {{ toJson .Values.migrate.affinity }}
---
apiVersion: v1
kind: Pod
metadata:
  name: smoke
  annotations: {helm.sh/hook: test}
spec:
  containers: [{name: main, image: example.com/main}]
