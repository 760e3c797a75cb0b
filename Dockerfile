# Any Debian image with Python 3.11 or later and its venv module will do.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM $BASE AS build
RUN python3 -m venv --without-pip /opt/nearbayes && python3 -m venv /opt/installer
WORKDIR /source
COPY requirements.txt .
RUN /opt/installer/bin/pip --python /opt/nearbayes install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/installer/bin/pip --python /opt/nearbayes install --no-cache-dir -c requirements.txt .

FROM $BASE
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin nearbayes
COPY --from=build /opt/nearbayes /opt/nearbayes
# Several workers share their metrics through TMPDIR, and /dev/shm stays writable when / isn't.
ENV PATH=/opt/nearbayes/bin:$PATH NEARBAYES_HOST=0.0.0.0 NEARBAYES_PORT=8000 TMPDIR=/dev/shm
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=15s CMD ["python", "-c", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['NEARBAYES_PORT'])); c.request('GET', '/health/ready'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["nearbayes", "serve"]
