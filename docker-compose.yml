# Production: docker compose -f docker-compose.yml up
# Plain "docker compose up" adds docker-compose.override.yml, for development. See docs/operations/docker.md.

# These win over .env, whose addresses and paths are the host's. An empty value counts as unset.
x-environment: &environment
  NODE_ENV: production
  HOST: 0.0.0.0
  PORT: 8000
  WORKER_PORT: ''
  DATABASE_URL: postgres://agentcore:${POSTGRES_PASSWORD:-agentcore}@db:5432/agentcore
  REDIS_URL: redis://redis:6379
  DATA_DIR: /app/.data
  CONFIG_FILE: /app/agentcore.json
  PROFILING_DIR: ${PROFILING_DIR:+/app/.data/profiles}

x-app: &app
  build:
    context: .
    dockerfile: docker/Dockerfile
    target: runtime
  pull_policy: build
  env_file:
    - path: .env
      required: false
  volumes:
    - type: bind
      source: ${CONFIG_FILE:-docker/agentcore.json}
      target: /app/agentcore.json
      read_only: true
      bind:
        create_host_path: false
  extra_hosts:
    - host.docker.internal:host-gateway
  depends_on:
    db:
      condition: service_healthy
    redis:
      condition: service_healthy
  init: true
  restart: unless-stopped
  # The two parts add up. A process takes at most TOOL_TIMEOUT and 10 s to let its tools finish.
  stop_grace_period: ${TOOL_TIMEOUT:-30}s15s

services:
  api:
    <<: *app
    command: [node, dist/apps/api/src/main.js]
    environment: *environment
    ports:
      - ${API_PORT:-8000}:8000

  worker:
    <<: *app
    command: [node, dist/apps/worker/src/main.js]
    environment:
      <<: *environment
      WORKER_PORT: 8001

  db:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: agentcore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-agentcore}
      POSTGRES_DB: agentcore
    volumes:
      - ./.data/compose/postgres:/var/lib/postgresql
    shm_size: 256mb
    healthcheck:
      # By TCP, since the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=agentcore]
      interval: 3s
      start_period: 60s
    restart: unless-stopped

  redis:
    image: redis:8-alpine
    command: [redis-server, --appendonly, 'yes', --maxmemory-policy, noeviction]
    volumes:
      - ./.data/compose/redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 3s
      start_period: 60s
    restart: unless-stopped

  # It gets no .env and no stores: the suite makes its own.
  tests:
    profiles: [test]
    build:
      context: .
      dockerfile: docker/Dockerfile
      target: dev
    pull_policy: build
    command: [npm, test]
    init: true
    healthcheck:
      disable: true

  prometheus:
    profiles: [monitoring]
    image: prom/prometheus:v3.5.0
    environment:
      METRICS_TOKEN: ${METRICS_TOKEN:-}
    # Prometheus reads a credential only from a file.
    entrypoint: [sh, -c]
    command:
      - printf %s "$${METRICS_TOKEN:?Set it in .env}" > /tmp/metrics-token &&
        exec prometheus --config.file=/etc/prometheus/prometheus.yml --storage.tsdb.path=/prometheus
    volumes:
      - ./docker/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports:
      - 127.0.0.1:${PROMETHEUS_PORT:-9090}:9090
    restart: unless-stopped

  grafana:
    profiles: [monitoring]
    image: grafana/grafana:12.3.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-admin}
    volumes:
      - ./docker/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./docker/grafana/dashboards:/var/lib/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports:
      - 127.0.0.1:${GRAFANA_PORT:-3000}:3000
    depends_on: [prometheus]
    restart: unless-stopped

volumes:
  prometheus:
  grafana:
