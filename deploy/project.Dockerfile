# syntax=docker/dockerfile:1
# One project on top of the `agentgraph` image:
#   docker build -f deploy/project.Dockerfile -t agents path/to/project
ARG BASE=agentgraph
FROM ${BASE}
# Credentials and stored runs stay out of the image, whatever the project's .dockerignore says.
COPY --chown=1000:1000 --exclude=**/.env --exclude=**/.env.* --exclude=**/.agentgraph --exclude=**/.git . /project
# Fails the build if a version or a Deployment would be refused.
RUN ["agentgraph", "versions"]
