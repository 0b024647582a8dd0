# docker compose up --build -d, then: docker compose exec facecase facecase token
name: facecase

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

services:
  facecase:
    <<: *confined
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    hostname: facecase
    init: true
    read_only: true
    tmpfs: [/tmp]
    environment:
      FACECASE_CONFIG: /etc/facecase.toml
    ports: ["127.0.0.1:8570:8570"]
    volumes:
      - ./facecase.toml:/etc/facecase.toml:ro
      - data:/data
      - cache:/cache
      - redis-socket:/run/redis
    depends_on:
      redis:
        condition: service_healthy
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8570/healthz', timeout=8)"]
      timeout: 10s
      start_period: 2m

  # No network at all: only facecase can reach its socket, so there is no password to keep.
  redis:
    <<: *confined
    image: redis:7.2
    user: "999:999"
    network_mode: none
    read_only: true
    command: >-
      redis-server --port 0 --unixsocket /run/redis/redis.sock --unixsocketperm 666
      --appendonly yes --appendfsync always --save "" --maxmemory-policy noeviction
    volumes:
      - redis:/data
      - redis-socket:/run/redis
    healthcheck:
      test: [CMD-SHELL, "redis-cli -s /run/redis/redis.sock ping | grep -q PONG"]
      interval: 5s
      start_period: 2m

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/facecase.json
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/facecase.yaml:ro
      - ./grafana/provider.yaml:/etc/grafana/provisioning/dashboards/facecase.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/dashboards/facecase.json:ro
      - grafana:/var/lib/grafana

volumes:
  data:
  cache:
  redis:
  prometheus:
  grafana:
  redis-socket:
    driver_opts:
      type: tmpfs
      device: tmpfs
      o: size=1m,uid=999,gid=10001,mode=0750
