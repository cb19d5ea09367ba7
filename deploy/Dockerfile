# The `agentgraph` command, without a project. From the repository's root:
#   docker build -f deploy/Dockerfile -t agentgraph .
FROM node:22-bookworm-slim AS build
WORKDIR /build
COPY package.json package-lock.json ./
# Their scripts would fetch a second Node, and build before the sources are here.
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node esbuild.mjs

FROM node:22-bookworm-slim
# Python is for scripts. tini reaps what scripts and MCP servers leave behind.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3 python3-venv tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /build/package.json /opt/agentgraph/
COPY --from=build /build/dist /opt/agentgraph/dist
RUN ln -s /opt/agentgraph/dist/cli.js /usr/local/bin/agentgraph \
    && install -d -o 1000 -g 1000 -m 700 /project/.agentgraph
# npx and pip keep caches in the home folder, and the root file system may be read-only.
ENV HOME=/tmp
# A number, since Kubernetes cannot tell from a name that it is not root.
USER 1000:1000
WORKDIR /project
EXPOSE 8080
ENTRYPOINT ["tini", "--", "agentgraph"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
