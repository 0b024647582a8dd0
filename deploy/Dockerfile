# From the root of the checkout: docker build -f deploy/Dockerfile -t facecase .
FROM python:3.11-slim AS build
COPY pyproject.toml README.md LICENSE /source/
COPY shared /source/shared
COPY services /source/services
RUN python -m venv /opt/facecase && /opt/facecase/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
RUN useradd --uid 10001 --user-group --home-dir /cache --no-create-home --shell /usr/sbin/nologin facecase \
    && install -d -o facecase -g facecase -m 0700 /data /cache
COPY --from=build /opt/facecase /opt/facecase
ENV PATH=/opt/facecase/bin:$PATH \
    FACECASE_DATA=/data/facecase \
    XDG_CACHE_HOME=/cache
USER 10001:10001
VOLUME ["/data", "/cache"]
EXPOSE 8570
# Events are in Redis, where they expire and can be forgotten. The container's log would keep their names.
CMD ["sh", "-c", "exec facecase run --http 0.0.0.0:8570 > /dev/null"]
