# From the repository's root: docker build --file deploy/Dockerfile --tag skillway .
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-slim
# Git sources need git.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/skillway
COPY --from=build /source/package.json ./
COPY --from=build /source/node_modules node_modules
COPY --from=build /source/dist dist
USER node
WORKDIR /home/node
EXPOSE 3000
HEALTHCHECK --start-period=1m CMD ["node", "-e", "fetch('http://127.0.0.1:3000/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
# Add the sources and any flags. On this address the server refuses to start without sign-in or --public.
ENTRYPOINT ["tini", "--", "node", "/opt/skillway/dist/bin/skillway.js", "serve", "--http", "--host", "0.0.0.0", "--log", "json"]
