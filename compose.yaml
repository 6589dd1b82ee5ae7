# docs/install.md has the steps. Both ports are on loopback, for a TLS proxy in front of them.
services:
  # Anki with no desktop, kept in step with AnkiWeb or a sync server of your own.
  anki:
    build: .
    command: ['--backend', 'embedded', '--auto-sync']
    environment:
      ANKI_MCP_AUTH_TOKEN: ${ANKI_MCP_AUTH_TOKEN:-}
      ANKI_MCP_OAUTH: ${ANKI_MCP_OAUTH:-}
      ANKI_MCP_PUBLIC_URL: ${ANKI_PUBLIC_URL:-}
      # Anki's day ends at 04:00 in this zone.
      TZ: ${TZ:-UTC}
    ports: ['127.0.0.1:3000:3000']
    volumes: ['anki:/data']
    init: true
    # It syncs once more before it ends.
    stop_grace_period: 1m
    restart: unless-stopped

  relay:
    profiles: [relay]
    build: .
    command: ['relay']
    environment:
      ANKI_MCP_PUBLIC_URL: ${RELAY_PUBLIC_URL:-}
      REDIS_URL: redis://redis:6379
    ports: ['127.0.0.1:3001:3000']
    depends_on: [redis]
    init: true
    restart: unless-stopped

  redis:
    profiles: [relay]
    image: redis:7-alpine
    command: ['redis-server', '--appendonly', 'yes']
    volumes: ['redis:/data']
    restart: unless-stopped

volumes:
  anki:
  redis:
