# Two servers and two workers on one machine. docs/operate/postgres.md says how to set the two secrets, and the rest.
name: proviso

x-proviso: &proviso
  build: .
  restart: unless-stopped
  # A server or worker takes up to 25 s to finish what it has in hand.
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    PROVISO_DATABASE_URL: postgres://proviso:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/proviso
    PROVISO_BLOB_URL: http://proviso:${S3_SECRET:?set it in .env}@127.0.0.1:8333/proviso
    PROVISO_RUNNER: compose
  volumes: ["project:/project"]
  # One runner is one folder, one list of processes and one network.
  pid: service:runner
  network_mode: service:runner
  depends_on:
    runner: { condition: service_started }
    postgres: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }

services:
  # Holds what the servers and workers share, so that any of them can restart.
  runner:
    build: .
    entrypoint: [tini, --, sleep, infinity]
    restart: unless-stopped
    cap_drop: [ALL]
    ports: ["127.0.0.1:7420:7420", "127.0.0.1:7421:7421", "127.0.0.1:8333:8333"]

  server-1:
    <<: *proviso
    command: [serve, --host, 0.0.0.0, --port, "7420", --url, "http://localhost:7420"]

  server-2:
    <<: *proviso
    command: [serve, --host, 0.0.0.0, --port, "7421", --url, "http://localhost:7421"]

  worker:
    <<: *proviso
    command: [worker]
    deploy: { replicas: 2 }

  postgres:
    image: postgres:15-bookworm
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: proviso
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, proviso]
      interval: 2s
      retries: 30

  # In the runner's network, so that an upload's presigned address is the same inside and on the host.
  # The image gives up root once it has taken over /data.
  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    stop_grace_period: 30s
    network_mode: service:runner
    command:
      - server
      - -ip=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: proviso
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set it in .env}
    volumes: ["seaweedfs:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      retries: 30

  bucket:
    image: chrislusf/seaweedfs:4.18
    user: seaweed
    network_mode: service:runner
    entrypoint: [sh, -c]
    command:
      - >-
        echo s3.bucket.list | weed shell -master=127.0.0.1:9333 | grep -qw proviso ||
        echo s3.bucket.create -name proviso | weed shell -master=127.0.0.1:9333
    depends_on:
      seaweedfs: { condition: service_healthy }

volumes:
  project:
  postgres:
  seaweedfs:
