# Put POSTGRES_PASSWORD, and any SONACCORD_ settings, in a file .env beside this one. See docs/hosting.md.
name: sonaccord

x-sonaccord: &sonaccord
  build:
    context: .
    args:
      EXTRAS: ${EXTRAS:-itk}
  restart: unless-stopped
  init: true
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    SONACCORD_DATABASE_URL: postgresql://sonaccord@database:5432/sonaccord
    SONACCORD_DATABASE_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    SONACCORD_LOG_LEVEL: ${SONACCORD_LOG_LEVEL:-info}
    # The port is published on this machine only, so all that reaches it is a proxy's.
    SONACCORD_TRUSTED_PROXIES: ${SONACCORD_TRUSTED_PROXIES:-127.0.0.1,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16}
  volumes:
    - data:/data
    - backups:/backups

services:
  web:
    <<: *sonaccord
    command: [sonaccord, serve, --processes, "${WEB_PROCESSES:-2}", --no-jobs]
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      database: { condition: service_healthy }

  worker:
    <<: *sonaccord
    command: [sonaccord, worker]
    healthcheck: { disable: true }
    depends_on:
      web: { condition: service_healthy }

  database:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: sonaccord
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, sonaccord]
      interval: 5s
      retries: 20

  # With your own certificate, so that it contacts no authority.
  proxy:
    image: caddy:2
    profiles: [tls]
    restart: unless-stopped
    ports: ["443:443"]
    configs:
      - { source: caddyfile, target: /etc/caddy/Caddyfile }
    volumes:
      - ./tls:/tls:ro
    depends_on:
      web: { condition: service_healthy }

configs:
  caddyfile:
    content: |
      {
        admin off
        auto_https off
        ocsp_stapling off
        # Its error lines would hold the addresses of one-time links.
        log {
          exclude http.log.error
        }
      }
      :443 {
        tls /tls/cert.pem /tls/key.pem
        reverse_proxy web:8000 {
          header_up X-Forwarded-For {remote_host}
        }
      }

volumes:
  data:
  backups:
  database:
