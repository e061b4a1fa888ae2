# Development: "docker compose up" reads this on top of docker-compose.yml.

x-development: &development
  build:
    target: dev
  environment:
    NODE_ENV: development
    # The port is open only to this machine, whose requests Docker passes on from another address.
    ALLOW_REGISTRATION: ${ALLOW_REGISTRATION:-true}
    METRICS_TOKEN: &metrics-token ${METRICS_TOKEN:-only-for-development}
  volumes:
    - ./apps:/app/apps:ro
    - ./libs:/app/libs:ro
    - ./evals/metrics:/app/evals/metrics:ro
    - ./evals/reports:/app/evals/reports
    # Without JWT_SECRET, both apps use the one that is made here.
    - ./.data/compose/app:/app/.data
  restart: 'no'

# The images have names of their own, so that production never starts one of them.
services:
  api:
    <<: *development
    image: ${COMPOSE_PROJECT_NAME}-api-dev
    command: [node, scripts/dev.js, api]
    ports: !override
      - 127.0.0.1:${API_PORT:-8000}:8000

  worker:
    <<: *development
    image: ${COMPOSE_PROJECT_NAME}-worker-dev
    command: [node, scripts/dev.js, worker]

  prometheus:
    environment:
      METRICS_TOKEN: *metrics-token

  db:
    restart: 'no'

  redis:
    restart: 'no'
