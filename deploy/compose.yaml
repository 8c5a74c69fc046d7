# TROUPE_TOKEN=... docker compose -f deploy/compose.yaml up --build
services:
  troupe:
    build: ..
    restart: unless-stopped
    ports: ["127.0.0.1:7700:7700"]
    environment:
      TROUPE_TOKEN: ${TROUPE_TOKEN:?set TROUPE_TOKEN to a long random string}
    volumes: ["home:/home/troupe"]
    shm_size: 2gb
    # Time to drain, and then to stop the browsers.
    stop_grace_period: 75s
    # Docker's default profile forbids the user namespaces that Chromium's sandbox is made of.
    security_opt: ["seccomp=unconfined", "no-new-privileges:true"]
volumes:
  home:
