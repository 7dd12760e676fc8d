# Rust with rustup, and a base with glibc and libgcc that are no older than the first one's.
ARG BUILD_IMAGE=rust:1.96-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /src
COPY . .
RUN cargo build --release --locked -p vetbox

# `--build-context binary=DIR` puts DIR/vetbox in place of this stage, and skips the build.
FROM scratch AS binary
COPY --from=build /src/target/release/vetbox /vetbox

FROM ${RUNTIME_IMAGE}
COPY --from=binary /vetbox /usr/local/bin/vetbox
# The code targets the architecture's baseline CPU, not the builder's. It belongs to root, because
# whoever can change it can run native code in the server.
USER 0:0
RUN ["/usr/local/bin/vetbox", "plugin", "precompile", "--bundled", "--out", "/usr/local/lib/vetbox"]
ENV VETBOX_PRECOMPILED=/usr/local/lib/vetbox
LABEL org.opencontainers.image.title="vetbox" \
      org.opencontainers.image.description="Checks config files with sandboxed WebAssembly validators" \
      org.opencontainers.image.licenses="Apache-2.0"
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/vetbox"]
CMD ["--validate-socket", "/var/run/haptic-validators/vetbox.sock"]
