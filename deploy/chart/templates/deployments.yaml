{{- $isSqlite := eq .Values.store "sqlite" }}
{{- range $component := ternary (list "api") (list "api" "worker") $isSqlite }}
{{- $own := get $.Values $component }}
{{- $it := list $ $component }}
{{- $isApi := eq $component "api" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "agentgraph.metadata" $it | nindent 2 }}
spec:
  {{- if $isSqlite }}
  replicas: 1
  # The volume serves one pod at a time.
  strategy: { type: Recreate }
  {{- else }}
  {{- if not $own.autoscaling.enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  strategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 0 } }
  {{- end }}
  selector:
    matchLabels: {{- include "agentgraph.labels" $it | nindent 6 }}
  template:
    metadata:
      labels: {{- include "agentgraph.labels" $it | nindent 8 }}
      annotations: {{ toJson $.Values.podAnnotations }}
    spec:
      # Beyond the runs' own: the sleep below, and time to store what was cut short.
      terminationGracePeriodSeconds: {{ add $.Values.grace 15 }}
      serviceAccountName: {{ quote $.Values.serviceAccountName }}
      automountServiceAccountToken: false
      enableServiceLinks: false
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      nodeSelector: {{ toJson $.Values.nodeSelector }}
      tolerations: {{ toJson $.Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "agentgraph.labels" $it | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: {{ $component }}
          image: {{ required "Set image to the image that holds your project." $.Values.image | quote }}
          args:
            - {{ ternary "serve" "worker" $isApi }}
            - --project=/project
            - --host=0.0.0.0
            - --port=8080
            - --grace={{ int $.Values.grace }}
            {{- range $own.args }}
            - {{ quote . }}
            {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
          envFrom:
            - secretRef: { name: {{ quote $.Values.secret }} }
          env:
            - name: AGENTGRAPH_DATABASE_URL
              {{- if $isSqlite }}
              # With an address from the Secret, runs would wait for workers that do not exist.
              value: ""
              {{- else }}
              # Named, so that a pod without it does not start, rather than keep runs on a disk that it will lose.
              valueFrom:
                secretKeyRef: { name: {{ quote $.Values.secret }}, key: AGENTGRAPH_DATABASE_URL }
              {{- end }}
            {{- range $name, $value := $.Values.env }}
            {{- /* As JSON, a large number has no exponent. */}}
            - { name: {{ quote $name }}, value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }} }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          {{- if $isApi }}
          lifecycle:
            # Requests still arrive until every proxy has heard that the pod is leaving.
            preStop: { sleep: { seconds: 5 } }
          {{- end }}
          resources: {{ toJson $own.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: state, mountPath: /project/.agentgraph }
            {{- range $.Values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - name: state
          {{- if $isSqlite }}
          persistentVolumeClaim: { claimName: {{ include "agentgraph.name" $it }} }
          {{- else }}
          # For the packages that Python scripts require.
          emptyDir: {}
          {{- end }}
        {{- range $.Values.volumes }}
        - {{ toJson . }}
        {{- end }}
{{- end }}
