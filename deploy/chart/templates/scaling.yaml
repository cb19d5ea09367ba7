{{- range $component := list "api" "worker" }}
{{- $it := list $ $component }}
{{- $autoscaling := (get $.Values $component).autoscaling }}
{{- if eq $.Values.store "postgresql" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "agentgraph.metadata" $it | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "agentgraph.labels" $it | nindent 6 }}
{{- else if $autoscaling.enabled }}
{{- fail "SQLite serves one pod. For autoscaling, set store to postgresql." }}
{{- end }}
{{- if $autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "agentgraph.metadata" $it | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "agentgraph.name" $it }} }
  minReplicas: {{ $autoscaling.minReplicas }}
  maxReplicas: {{ $autoscaling.maxReplicas }}
  metrics: {{ toJson $autoscaling.metrics }}
{{- end }}
{{- end }}
