{{/* These take (list $ "api") or (list $ "worker"). */}}

{{- define "agentgraph.name" -}}
{{ (first .).Release.Name }}-{{ last . }}
{{- end }}

{{- define "agentgraph.labels" -}}
app.kubernetes.io/name: {{ (first .).Chart.Name }}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "agentgraph.metadata" -}}
name: {{ include "agentgraph.name" . }}
labels: {{- include "agentgraph.labels" . | nindent 2 }}
{{- end }}
