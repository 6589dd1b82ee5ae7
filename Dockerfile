FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --no-audit --no-fund && npm pack

FROM node:22-bookworm-slim
# The server installs Anki's library into /data on first use.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates python3 python3-venv \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/anki-mcp-*.tgz /tmp/
RUN npm install --global --no-audit --no-fund /tmp/anki-mcp-*.tgz \
  && rm -rf /tmp/anki-mcp-*.tgz /root/.npm \
  && install -d -o node -g node /data

USER node
ENV ANKI_MCP_HOME=/data HOST=0.0.0.0 PORT=3000
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=1m CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.PORT + '/health').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["anki-mcp"]
CMD ["--backend", "embedded"]
