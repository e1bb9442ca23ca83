# From the repository's root: docker build -f deploy/Dockerfile -t kascade:0.1.0 .
FROM node:24-slim AS build
WORKDIR /build
COPY . .
RUN npm ci --ignore-scripts --include=dev --no-audit --no-fund
RUN npm run build --workspace @kascade/cli --workspace @kascade/console-ui
RUN mkdir out && cp -r packages/cli/dist packages/cli/package.json LICENSE out/

FROM node:24-slim
ENV NODE_ENV=production
# For --embedded-nats. It is a static program.
COPY --from=nats:2.15-alpine /usr/local/bin/nats-server /usr/local/bin/
COPY --from=build /build/out /opt/kascade
COPY --from=build /build/packages/console-ui/dist /opt/console-ui/dist
USER 65532:65532
ENTRYPOINT ["node", "/opt/kascade/dist/kascade.js"]
CMD ["--help"]
