apiVersion: v1
kind: Service
metadata: {{- include "agentgraph.metadata" (list $ "api") | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "agentgraph.labels" (list $ "api") | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
