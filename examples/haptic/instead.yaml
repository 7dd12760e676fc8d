# Helm values for HAPTIC: vetbox instead of the bundled validator.
#
#   helm upgrade haptic CHART --reuse-values -f instead.yaml
controller:
  validators:
    # This also removes the chart's entry and its socket volume, which are declared again here.
    enabled: false
    entries:
      - name: vetbox
        socketPath: /var/run/vetbox/vetbox.sock
        files: [general/spoa-hub-config.toml]
        dataFiles: ["general/crs-*.conf", general/crs-setup.conf.example, "general/*.data"]
        # Keep this equal to --timeout-ms below.
        timeoutMs: 5000

  # A native sidecar: the controller starts only after vetbox answers, and stops before it.
  initContainers:
    - name: vetbox
      restartPolicy: Always
      image: registry.example.com/vetbox:0.1.0
      args:
        - --validate-socket=/var/run/vetbox/vetbox.sock
        - --timeout-ms=5000
        - --plugins=/etc/vetbox/plugins
      startupProbe:
        exec: &probe
          command: [/usr/local/bin/vetbox, probe, --validate-socket=/var/run/vetbox/vetbox.sock]
        periodSeconds: 1
        timeoutSeconds: 5
        failureThreshold: 120
      livenessProbe:
        exec: *probe
        periodSeconds: 10
        timeoutSeconds: 10
      resources:
        requests: {cpu: 25m, memory: 64Mi}
        limits: {memory: 256Mi}
      securityContext:
        runAsNonRoot: true
        # The controller's user, so that it can open the socket.
        runAsUser: 65532
        runAsGroup: 65532
        readOnlyRootFilesystem: true
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
      volumeMounts:
        - {name: vetbox-socket, mountPath: /var/run/vetbox}
        - {name: vetbox-plugins, mountPath: /etc/vetbox/plugins, readOnly: true}

  extraVolumeMounts:
    - {name: vetbox-socket, mountPath: /var/run/vetbox}
  extraVolumes:
    - {name: vetbox-socket, emptyDir: {}}
    - {name: vetbox-plugins, configMap: {name: vetbox-plugins, optional: true}}
