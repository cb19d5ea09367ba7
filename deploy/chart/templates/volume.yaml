{{- if eq .Values.store "sqlite" }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- include "agentgraph.metadata" (list $ "api") | nindent 2 }}
  annotations:
    # It holds the runs, so uninstalling leaves it.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.sqlite.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ .Values.sqlite.size }} }
{{- end }}
