kind: Workflow
metadata: { name: reader }
spec:
  steps:
    - { id: read, kind: ReadAttachment }
