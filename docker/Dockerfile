# Build from the repository's root: docker build -f docker/Dockerfile -t graphroles .
FROM python:3.12-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN sh docker/install /opt/graphroles

FROM python:3.12-slim-bookworm
RUN useradd --uid 1000 --create-home --home-dir /data graphroles \
    && install -d -m 1777 /cache
COPY --from=build /opt/graphroles /opt/graphroles
# Anyone may write to /cache, so that `--user` with the host's id works too.
ENV PATH=/opt/graphroles/bin:$PATH \
    USER=graphroles \
    NUMBA_CACHE_DIR=/cache/kernels \
    XDG_CACHE_HOME=/cache \
    GRAPHROLES_HOME=/cache/home
USER 1000
WORKDIR /data
ENTRYPOINT ["graphroles"]
CMD ["--help"]
