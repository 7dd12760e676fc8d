# Helm values for HAPTIC: also send map files to vetbox, for a third party's plugin that claims them.
#
#   kubectl create configmap vetbox-plugins --from-file=maps.wasm --from-file=maps.toml
#   helm upgrade haptic CHART --reuse-values -f instead.yaml -f third-party.yaml
#
# Helm replaces a list as a whole, so the first entry is repeated.
controller:
  validators:
    entries:
      - name: vetbox
        socketPath: /var/run/vetbox/vetbox.sock
        files: [general/spoa-hub-config.toml]
        dataFiles: ["general/crs-*.conf", general/crs-setup.conf.example, "general/*.data"]
        timeoutMs: 5000
      # An entry of its own keeps the rule set out of these requests.
      - name: vetbox-maps
        socketPath: /var/run/vetbox/vetbox.sock
        files: ["*.map"]
        timeoutMs: 5000
