# Raah, scaled out: `docker compose up -d`. Put RAAH_URL and any other settings in a file named .env.
# docs/scaling.md has the rest.
name: raah

x-service: &service
  restart: unless-stopped
  logging:
    driver: local
    options: { max-size: 10m, max-file: "3" }

x-raah: &raah
  <<: *service
  build: .
  init: true
  stop_grace_period: 30s
  env_file:
    - { path: .env, required: false }
  environment:
    RAAH_DATA_DIR: /data
    RAAH_BUFFER_MB: "512" # below maxmemory in deploy/redis.conf
  volumes:
    - data:/data
    - secrets:/secrets:ro
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    clickhouse: { condition: service_healthy }
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-server: &server
  <<: *service
  depends_on:
    secrets: { condition: service_completed_successfully }

services:
  web:
    <<: *raah
    command: [serve, --role, web, --host, 0.0.0.0, --workers, "${RAAH_WEB_WORKERS:-2}"]
    ports:
      # For a proxy on this host, which adds TLS.
      - "${RAAH_LISTEN:-127.0.0.1:8000}:8000"

  writer:
    <<: *raah
    command: [serve, --role, writer]

  worker:
    <<: *raah
    command: [serve, --role, worker]

  beat:
    <<: *raah
    command: [serve, --role, beat]

  secrets:
    build: .
    entrypoint: [raah-make-secrets]
    network_mode: none
    healthcheck: { disable: true }
    volumes:
      - secrets:/secrets

  clickhouse:
    <<: *server
    image: clickhouse/clickhouse-server:26.8.36.3
    environment:
      CLICKHOUSE_DB: raah
      CLICKHOUSE_USER: raah
      CLICKHOUSE_PASSWORD_FILE: /secrets/clickhouse
    volumes:
      - clickhouse:/var/lib/clickhouse
      - secrets:/secrets:ro
      - ./deploy/clickhouse.xml:/etc/clickhouse-server/config.d/raah.xml:ro
    ulimits:
      nofile: { soft: 262144, hard: 262144 }
    healthcheck:
      # By name: while it creates the database, it listens on loopback only.
      test: [CMD, wget, --quiet, --no-proxy, --output-document=/dev/null, "http://clickhouse:8123/ping"]
      interval: 5s
      start_period: 60s

  postgres:
    <<: *server
    image: postgres:17.6-bookworm
    environment:
      POSTGRES_DB: raah
      POSTGRES_USER: raah
      POSTGRES_PASSWORD_FILE: /secrets/postgres
    # Each of Raah's threads keeps a connection: up to 30 for a web process, and 10 for any other.
    command: [postgres, -c, max_connections=300]
    volumes:
      - postgres:/var/lib/postgresql/data
      - secrets:/secrets:ro
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=raah]
      interval: 5s
      start_period: 60s

  redis:
    <<: *server
    image: redis:8.2.2-bookworm
    user: redis
    command: [sh, -c, 'exec redis-server /etc/raah/redis.conf --requirepass "$$(cat /secrets/redis)"']
    volumes:
      - redis:/data
      - secrets:/secrets:ro
      - ./deploy/redis.conf:/etc/raah/redis.conf:ro
    healthcheck:
      test: [CMD-SHELL, 'REDISCLI_AUTH="$$(cat /secrets/redis)" redis-cli ping | grep -q PONG']
      interval: 5s
      start_period: 60s

volumes:
  data:
  secrets:
  clickhouse:
  postgres:
  redis:
