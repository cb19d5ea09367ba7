# The image that holds your project, with its tag. Required
image: ""
# Secrets for the image's registry, as `{name}`
imagePullSecrets: []
# A Secret of yours, whose keys become variables: tokens, the database's address, models' keys
secret: agentgraph
# Variables that are not secret, by name
env: {}
# `postgresql` for an API and workers, or `sqlite` for one pod and a volume
store: postgresql
# The seconds that a stopping pod gives its runs
grace: 25

api:
  # Pods, without autoscaling. SQLite always has one
  replicas: 2
  # More options for `agentgraph serve`
  args: []
  # The container's requests and limits
  resources: { requests: { cpu: 250m, memory: 256Mi }, limits: { memory: 1Gi } }
  autoscaling:
    # Whether a HorizontalPodAutoscaler sets the number of pods
    enabled: false
    # The fewest pods
    minReplicas: 2
    # The most pods
    maxReplicas: 6
    # What it scales by
    metrics:
      [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } } }]

worker:
  # Pods, without autoscaling. SQLite has none
  replicas: 2
  # More options for `agentgraph worker`
  args: []
  # The container's requests and limits
  resources: { requests: { cpu: 500m, memory: 512Mi }, limits: { memory: 2Gi } }
  autoscaling:
    # Whether a HorizontalPodAutoscaler sets the number of pods
    enabled: false
    # The fewest pods
    minReplicas: 2
    # The most pods
    maxReplicas: 10
    # What it scales by
    metrics:
      [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } } }]

service:
  # The type of the API's Service
  type: ClusterIP
  # Its port
  port: 80

sqlite:
  # The size of SQLite's volume
  size: 10Gi
  # Its class, if not the cluster's default. It must not be a network file system
  storageClass: ""

# A service account of yours, such as one with a cloud identity
serviceAccountName: ""
# For every pod
podAnnotations: {}
# For every pod
nodeSelector: {}
# For every pod
tolerations: []
# More volumes for every pod
volumes: []
# Where they are mounted
volumeMounts: []
