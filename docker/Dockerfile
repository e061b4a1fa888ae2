# Build from the project's root: docker build -f docker/Dockerfile -t agentcore .

FROM node:24-slim AS base
WORKDIR /app
ENV HOST=0.0.0.0 PORT=8000
RUN ln -s /app/dist/apps/cli/src/main.js /usr/local/bin/agentcore
COPY package.json package-lock.json .npmrc ./
EXPOSE 8000
# An API answers on PORT, and a worker on WORKER_PORT.
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s CMD ["node", "-e", "const { PORT, WORKER_PORT } = process.env; Promise.any([PORT, WORKER_PORT].filter(Boolean).map((port) => fetch('http://127.0.0.1:' + port + '/health'))).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))"]

FROM base AS builder
# No dependency needs its install script: each ships its binaries.
RUN npm ci --ignore-scripts --no-audit
COPY . .
RUN npm run build

# It stays root, to read and write folders that are mounted from the host, whoever owns them.
FROM builder AS dev
# The scripts install again if the lock file looks newer than the packages, which a cached layer can cause.
RUN touch node_modules/.package-lock.json
CMD ["node", "scripts/dev.js"]

FROM base AS runtime
ENV NODE_ENV=production
# Without --omit=optional, npm keeps the development packages that others name as optional peers, such as TypeScript.
RUN npm ci --omit=dev --omit=optional --ignore-scripts --no-audit && npm cache clean --force
COPY --from=builder /app/dist dist
COPY --from=builder /app/evals/metrics evals/metrics
RUN install -d -o node -g node .data evals/reports
# The user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
CMD ["node", "dist/apps/cli/src/main.js", "start"]
