kind: Workflow
metadata: { name: helper, description: Counts. }
spec:
  steps:
    - { id: sum, kind: Template, template: "{{ input }} in all" }
