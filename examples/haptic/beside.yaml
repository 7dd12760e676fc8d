# Helm values for HAPTIC: vetbox beside the bundled validator. Both must accept a file.
#
#   helm upgrade haptic CHART --reuse-values -f instead.yaml -f beside.yaml
#
# vetbox has a socket volume and an entry name of its own, so only this switch differs.
controller:
  validators:
    enabled: true
