# Alone, this image runs the embedded mode:  docker run -p 8000:8000 -v raah:/data IMAGE
FROM node:22.20.0-bookworm-slim AS node

FROM python:3.11.14-slim-bookworm AS build
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/raah && /opt/raah/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/raah/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11.14-slim-bookworm
RUN useradd --uid 10001 --create-home raah && install -d -o raah -g raah /data /secrets
COPY --from=build /opt/raah /opt/raah
COPY deploy/raah deploy/raah-make-secrets /usr/local/bin/
USER 10001
ENV RAAH_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["raah"]
CMD ["serve", "--host", "0.0.0.0"]
