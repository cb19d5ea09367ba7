apiVersion: v2
name: agentgraph
description: Serves the deployed workflows of an Agent Graph project.
version: 0.1.0
# For the sleep before a pod stops.
kubeVersion: ">=1.30.0-0"
