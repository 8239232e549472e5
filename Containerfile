# The arena with its toolchains. docs/container.md says how to use it.
FROM docker.io/library/debian:trixie-slim

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        bubblewrap ca-certificates cargo cmake default-jdk-headless g++ git golang-go gradle make maven \
        node-typescript nodejs npm perl python3-venv ruby rustc tini tzdata \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml requirements.lock README.md /src/
COPY arena /src/arena
COPY bots /src/bots
COPY games /src/games
COPY protocol /src/protocol
COPY tournaments /src/tournaments
RUN python3 -m venv /opt/arena \
    && /opt/arena/bin/pip install --no-cache-dir --constraint /src/requirements.lock '/src[class,openspiel]' \
    && rm -rf /src

# Any user id can make its home on the volume, so that `--user` works.
RUN useradd --create-home --uid 1000 arena && install -d -m 1777 /data /work
ENV PATH=/opt/arena/bin:$PATH ARENA_HOME=/data/home LANG=C.UTF-8
USER arena
VOLUME /data
WORKDIR /work
EXPOSE 8000

# Process 1 must reap orphans and pass signals on.
ENTRYPOINT ["tini", "--", "arena"]
CMD ["doctor"]
