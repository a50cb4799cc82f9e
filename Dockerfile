FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml requirements.lock README.md ./
COPY migrations migrations
COPY app app
RUN python -m venv /opt/jointwise && /opt/jointwise/bin/pip install --no-cache-dir -c requirements.lock .

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home jointwise && install -d -o jointwise -m 700 /data
COPY --from=build /opt/jointwise /opt/jointwise
ENV PATH=/opt/jointwise/bin:$PATH JOINTWISE_DATA_DIR=/data
USER 10001
VOLUME /data
EXPOSE 8000
# http.client, since urllib would send the check through a plant's proxy.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000, timeout=4); c.request('GET', '/health/ready'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["jointwise"]
CMD ["serve", "--host", "0.0.0.0"]
