# Set POSTGRES_PASSWORD and JOINTWISE_ADMIN_KEY, in the environment or in .env. See docs/operations.md.
name: jointwise

x-jointwise: &jointwise
  build: .
  init: true
  restart: unless-stopped
  # Open requests get 10 seconds to finish.
  stop_grace_period: 30s
  depends_on:
    database:
      condition: service_healthy

x-database: &database
  JOINTWISE_DATABASE_URL: postgresql://jointwise@database/jointwise
  # Apart from the URL, so that it needs no escaping.
  PGPASSWORD: ${POSTGRES_PASSWORD:?Set it to a long random text}

services:
  database:
    image: postgres:15
    restart: unless-stopped
    stop_grace_period: 60s
    shm_size: 256mb
    environment:
      POSTGRES_USER: jointwise
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to a long random text}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image opens only once it has set the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=jointwise]
      interval: 5s
      start_period: 60s

  api:
    <<: *jointwise
    command: [serve, --no-worker, --host, 0.0.0.0]
    environment:
      <<: *database
      JOINTWISE_ADMIN_KEY: ${JOINTWISE_ADMIN_KEY:?Set it to a long random text}
    ports:
      - ${JOINTWISE_PUBLISH:-127.0.0.1:8000}:8000

  worker:
    <<: *jointwise
    command: [worker]
    environment: *database
    # The image's check asks the API, which a worker does not run.
    healthcheck:
      disable: true

volumes:
  database:
