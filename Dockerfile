# Both bases must have the same major version of Node and the same C library, since better-sqlite3 is built for them.
# The first has the compiler that better-sqlite3 needs where it cannot download its binary.
ARG BUILD_BASE=node:24-bookworm
ARG BASE=node:24-bookworm-slim

FROM ${BUILD_BASE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
# No install script runs but this one.
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts && node scripts/fit-sqlite.mjs

FROM ${BASE}
ENV NODE_ENV=production LEAKBELL_DATA_DIR=/data PULSE_FILE=/dev/shm/leakbell-pulse
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY --from=build /app/package.json /app/LICENSE /app/scripts/pulse.mjs /app/
RUN ln -s /app/dist/src/main.js /usr/local/bin/leakbell && install -d -o 1000 -g 1000 -m 700 /data

# A leakbell.yaml that is mounted here is read. Without one, the environment is.
WORKDIR /etc/leakbell
# The base image's "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data

# Fails only when the process hangs. A restart cures no fault of the vendor's, and leakbell reports those itself.
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s \
  CMD ["sh", "-c", "find \"$PULSE_FILE\" -mmin -2 | grep -q ."]
ENTRYPOINT ["node", "--import", "/app/pulse.mjs", "/app/dist/src/main.js"]
CMD ["run"]
