ARG BASE=python:3.13-slim

FROM ${BASE} AS build
RUN python -m venv /opt/mlr-lab
COPY requirements.txt .
RUN /opt/mlr-lab/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . /source
RUN /opt/mlr-lab/bin/pip install --no-cache-dir --no-deps /source

FROM ${BASE}
COPY --from=build /opt/mlr-lab /opt/mlr-lab
ENV PATH=/opt/mlr-lab/bin:$PATH
RUN useradd --create-home --uid 1000 lab
USER lab
WORKDIR /home/lab
ENV PORT=8501
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import os, urllib.request as r; r.urlopen('http://127.0.0.1:%(PORT)s/_stcore/health' % os.environ)"]
CMD ["sh", "-c", "exec mlr-lab --host 0.0.0.0 --port $PORT --no-browser"]
