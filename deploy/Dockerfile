# From the repository's root: docker build --file deploy/Dockerfile --tag ccc-router:0.3.0 .

FROM python:3.11-bookworm AS build
WORKDIR /opt/source
COPY LICENSE NOTICE README.md pyproject.toml constraints.txt ./
COPY ccc_core ccc_core
COPY stream stream
COPY export export
COPY multilingual multilingual
# ./multilingual adds the model for other languages.
ARG ALSO
RUN python -m venv /opt/ccc
RUN /opt/ccc/bin/pip install --no-cache-dir --constraint constraints.txt . $ALSO

FROM python:3.11-slim-bookworm
COPY --from=build /opt/ccc /opt/ccc
# A new Docker volume takes the owner of the folder that it is mounted on.
RUN install -d -o 10001 -g 10001 /var/lib/ccc/state /var/lib/ccc/registry
USER 10001:10001
ENV PATH=/opt/ccc/bin:$PATH
ENV CCC_STATE_DIR=/var/lib/ccc/state CCC_REGISTRY=/var/lib/ccc/registry
ENV CCC_HTTP_HOST=0.0.0.0 CCC_HTTP_PORT=8080
EXPOSE 8080
HEALTHCHECK --start-period=60s CMD ["python", "-c", "import os, urllib.request as r; r.urlopen('http://127.0.0.1:%s/healthz' % os.environ['CCC_HTTP_PORT'])"]
ENTRYPOINT ["ccc"]
CMD ["worker"]
