# Put the settings in .env at the top of the repository (see example.env), and from there run:
#   docker compose -f config/compose.yaml up -d --build
name: leakbell

x-service: &service
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates, unlike the default

services:
  leakbell:
    <<: *service
    build: ..
    init: true
    env_file: ../.env
    environment:
      LEAKBELL_DATA_DIR: /data
      REDIS_URL: redis://redis:6379
    volumes:
      - data:/data
      # A config file must say `redis: ${REDIS_URL}` to use Redis, and must set no other dataDir.
      # - ../leakbell.yaml:/etc/leakbell/leakbell.yaml:ro
    tmpfs: [/tmp]
    # With `http.listen: 0.0.0.0:8080` in the config file:
    # ports: ["127.0.0.1:8080:8080"]
    # A mail that is being sent may take 30 seconds. Cut off, it would be sent again.
    stop_grace_period: 45s
    depends_on:
      redis:
        condition: service_healthy

  # It holds only the schedule, which leakbell sets up at every start, so nothing is saved to disk.
  redis:
    <<: *service
    image: redis:7-alpine
    user: redis
    command: [redis-server, --maxmemory-policy, noeviction, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      timeout: 3s

volumes:
  data:
