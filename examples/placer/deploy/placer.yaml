apiVersion: apps/v1
kind: Deployment
metadata: {namespace: placer, name: placer}
spec:
  selector:
    matchLabels: {app: placer}
  template:
    metadata:
      labels: {app: placer}
    spec:
      serviceAccountName: placer
      containers:
        - name: placer
          image: example.com/placer # build it from cmd/placer
          readinessProbe:
            tcpSocket: {port: 9443}
          volumeMounts:
            - {name: certificate, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
      volumes:
        - name: certificate
          secret: {secretName: placer-certificate}
---
apiVersion: v1
kind: Service
metadata: {namespace: placer, name: placer}
spec:
  selector: {app: placer}
  ports: [{port: 443, targetPort: 9443}]
