# Adds the plugin maps.wasm to the vetbox image, precompiled. This suits a plugin that is too large
# for a ConfigMap, or for compiling within the sidecar's memory.
#
#   docker build -f plugin.Dockerfile -t vetbox-maps FOLDER_WITH_THE_PLUGIN
#
# Then add --plugins=/opt/vetbox/plugins to the sidecar's args.
ARG VETBOX_IMAGE=vetbox
FROM ${VETBOX_IMAGE}
COPY maps.wasm /opt/vetbox/plugins/
USER 0:0
RUN ["/usr/local/bin/vetbox", "plugin", "precompile", "/opt/vetbox/plugins/maps.wasm", "--out", "/usr/local/lib/vetbox"]
USER 65532:65532
