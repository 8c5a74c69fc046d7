FROM node:22-bookworm-slim AS pages
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --no-audit --no-fund
COPY httpapi/web httpapi/web
RUN npm run bundle

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=pages /src/httpapi/web httpapi/web
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w" -o /troupe ./cmd/troupe

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates chromium chromium-headless-shell fonts-liberation fonts-noto-color-emoji \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 --shell /bin/bash troupe
COPY --from=build /troupe /usr/local/bin/troupe
# Not root, so Chromium keeps its sandbox. That needs user namespaces: see deploy/compose.yaml.
USER 1000
WORKDIR /home/troupe
ENV TROUPE_LISTEN=0.0.0.0:7700
EXPOSE 7700
HEALTHCHECK CMD ["troupe", "status"]
# As PID 1, troupe reaps orphans itself.
ENTRYPOINT ["troupe"]
CMD ["serve"]
