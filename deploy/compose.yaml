# One machine, for trying things out: a single broker with no login, and ports on loopback only.
name: ccc-router

x-ccc: &ccc
  build: {context: .., dockerfile: deploy/Dockerfile}
  environment: &broker
    CCC_BROKER: kafka:19092
  depends_on:
    kafka: {condition: service_healthy}

x-worker: &worker
  <<: *ccc
  restart: unless-stopped
  stop_grace_period: 30s

services:
  kafka:
    image: apache/kafka:3.9.1
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:29093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: CONTROLLER://:29093,INSIDE://:19092,HOST://:9092
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTROLLER:PLAINTEXT,INSIDE:PLAINTEXT,HOST:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      # A topic made on first use would have the wrong cleanup policy.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 15s
      start_period: 60s

  worker-1:
    <<: *worker
    volumes: ["state-1:/var/lib/ccc/state", "registry:/var/lib/ccc/registry:ro"]

  worker-2:
    <<: *worker
    volumes: ["state-2:/var/lib/ccc/state", "registry:/var/lib/ccc/registry:ro"]

  # The next three each need a secret, so they start with: docker compose --profile all up
  ingest:
    <<: *worker
    profiles: [ingest, all]
    command: [ingest]
    ports: ["127.0.0.1:8091:8080"]
    environment:
      <<: *broker
      CCC_WEBHOOK_SECRET: ${CCC_WEBHOOK_SECRET:-}

  console:
    <<: *worker
    profiles: [console, all]
    command: [console]
    ports: ["127.0.0.1:8090:8080"]
    environment:
      <<: *broker
      CCC_CONSOLE_URL: ${CCC_CONSOLE_URL:-http://127.0.0.1:8090}
      CCC_CONSOLE_PASSWORD: ${CCC_CONSOLE_PASSWORD:-}
    volumes: ["console:/var/lib/ccc/state", "registry:/var/lib/ccc/registry"]

  act:
    <<: *worker
    profiles: [act, all]
    command: [act]
    environment:
      <<: *broker
      CCC_ACTION_URL: ${CCC_ACTION_URL:-}
      CCC_ACTION_FORMAT: ${CCC_ACTION_FORMAT:-webhook}
      CCC_ACTION_SECRET: ${CCC_ACTION_SECRET:-}
    volumes: ["act:/var/lib/ccc/state"]

  # CCC_API_KEYS=... docker compose --profile serve up
  serve:
    build: {context: .., dockerfile: deploy/Dockerfile}
    profiles: [serve]
    command: [serve]
    restart: unless-stopped
    stop_grace_period: 30s
    ports: ["127.0.0.1:8092:8080"]
    environment:
      # It listens on the container's network, so it refuses to start without a key.
      CCC_API_KEYS: ${CCC_API_KEYS:-}
    volumes: ["registry:/var/lib/ccc/registry:ro"]

  # docker compose run --rm ccc rollout status
  ccc:
    <<: *ccc
    profiles: [commands]
    command: [--help]
    healthcheck: {disable: true}
    volumes: ["registry:/var/lib/ccc/registry"]

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    environment:
      # Anyone may look, and there is no administrator with a known password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/ccc-router.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/ccc-router.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/ccc-router.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/ccc-router.json:ro

volumes:
  act:
  console:
  kafka:
  prometheus:
  registry:
  state-1:
  state-2:
