apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: default
  labels: {app.kubernetes.io/name: web}
  annotations: {example.com/owner: Shop Team}
  finalizers: [example.com/cleanup]
spec:
  replicas: 3
  minReadySeconds: 5
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: web}
    matchExpressions: [{key: tier, operator: In, values: [front]}]
  template:
    metadata: {labels: {app: web, tier: front}}
    spec:
      serviceAccountName: web
      terminationGracePeriodSeconds: 60
      imagePullSecrets: [{name: registry}]
      securityContext: {runAsUser: 1000, fsGroup: 2000, seccompProfile: {type: RuntimeDefault}}
      initContainers:
      - {name: migrate, image: example.com/web:1.4, command: [migrate], volumeMounts: [{name: data, mountPath: /data}]}
      - {name: proxy, image: example.com/proxy:2, restartPolicy: Always, startupProbe: {tcpSocket: {port: 15000}}}
      containers:
      - name: app
        image: example.com/web:1.4
        imagePullPolicy: IfNotPresent
        ports: [{name: http, containerPort: 8080}, {name: dns, containerPort: 53, protocol: UDP}]
        env:
        - {name: MODE, value: prod}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: TIER, valueFrom: {fieldRef: {fieldPath: "metadata.labels['tier']"}}}
        - {name: HEAP, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
        - {name: TOKEN, valueFrom: {secretKeyRef: {name: web, key: token}}}
        envFrom: [{prefix: APP_, configMapRef: {name: settings}}]
        resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {cpu: 1, memory: 1Gi}}
        livenessProbe: {httpGet: {path: /live, port: http, httpHeaders: [{name: X-Probe, value: live}]}, periodSeconds: 5}
        readinessProbe: {exec: {command: [ready]}, successThreshold: 2}
        lifecycle: {preStop: {sleep: {seconds: 5}}}
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        volumeMounts:
        - {name: data, mountPath: /data}
        - {name: settings, mountPath: /etc/web.ini, subPath: web.ini, readOnly: true}
      volumes:
      - {name: data, emptyDir: {sizeLimit: 1Gi}}
      - {name: settings, configMap: {name: settings, defaultMode: 420, items: [{key: a, path: web.ini}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: governed, labels: {policy: strict}}
spec:
  selector: {matchLabels: {app: governed}}
  template:
    metadata: {labels: {app: governed}}
    spec:
      hostNetwork: false
      containers: [{name: app, image: example.com/app:1, ports: [{containerPort: 80}], resources: {limits: {cpu: 0.5}}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: store}
spec:
  serviceName: store
  replicas: 3
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  selector: {matchLabels: {app: store}}
  template:
    metadata: {labels: {app: store}}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}]
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 10, preference: {matchExpressions: [{key: cores, operator: Gt, values: ['8']}]}}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: store}}}
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: store}}}
      containers: [{name: store, image: example.com/store:9, volumeMounts: [{name: data, mountPath: /var/lib/store}]}]
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 10Gi}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  updateStrategy: {rollingUpdate: {maxUnavailable: 10%}}
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      hostNetwork: true
      hostPID: true
      dnsPolicy: ClusterFirstWithHostNet
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists}, {key: load, value: high, effect: NoExecute, tolerationSeconds: 30}]
      containers:
      - name: agent
        image: example.com/agent:3
        ports: [{containerPort: 9100, hostPort: 9100}]
        securityContext: {privileged: true}
        volumeMounts: [{name: root, mountPath: /host, mountPropagation: Bidirectional}]
      volumes: [{name: root, hostPath: {path: /, type: Directory}}]
---
apiVersion: v1
kind: Pod
metadata:
  name: tool
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: tool, uid: 1b4e28ba, controller: true}]
spec:
  serviceAccountName: tool
  restartPolicy: Never
  hostname: tool
  os: {name: linux}
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.53], searches: [example.com], options: [{name: ndots, value: '2'}]}
  hostAliases: [{ip: 192.0.2.1, hostnames: [db.example.com]}]
  securityContext: {sysctls: [{name: net.core.somaxconn, value: '1024'}], supplementalGroups: [4]}
  containers:
  - name: tool
    image: example.com/tool
    resources: {limits: {example.com/gpu: 1, hugepages-2Mi: 4Mi, memory: 1Gi}}
    livenessProbe: {grpc: {port: 9000}}
    volumeDevices: [{name: disk, devicePath: /dev/disk}]
  volumes:
  - {name: disk, persistentVolumeClaim: {claimName: disk}}
  - {name: keys, secret: {secretName: keys}}
  - {name: share, nfs: {server: nfs.example.com, path: /share}}
  - {name: vault, csi: {driver: secrets.example.com}}
  - name: scratch
    ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
  - name: identity
    projected:
      sources:
      - serviceAccountToken: {path: token, expirationSeconds: 3600}
      - configMap: {name: roots, items: [{key: ca, path: ca.crt}]}
      - downwardAPI: {items: [{path: labels, fieldRef: {fieldPath: metadata.labels}}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: render}
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 2
  backoffLimitPerIndex: 1
  successPolicy: {rules: [{succeededIndexes: 0-3, succeededCount: 2}]}
  podFailurePolicy:
    rules:
    - {action: FailJob, onExitCodes: {containerName: render, operator: In, values: [2, 42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
  template:
    spec: {restartPolicy: Never, containers: [{name: render, image: example.com/render:1}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: import}
spec:
  manualSelector: true
  selector: {matchLabels: {run: import}}
  backoffLimit: 2
  template:
    metadata: {labels: {run: import}}
    spec: {restartPolicy: OnFailure, containers: [{name: import, image: example.com/import:1}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: cleanup}
spec:
  schedule: '*/15 2-4 1,15 jan-jun mon'
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      ttlSecondsAfterFinished: 600
      template:
        spec: {restartPolicy: OnFailure, containers: [{name: cleanup, image: example.com/cleanup:1}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: legacy}
spec:
  selector: {app: legacy}
  template:
    metadata: {labels: {app: legacy}}
    spec: {containers: [{name: legacy, image: example.com/legacy:1}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - {type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: '30'}}}
  behavior: {scaleDown: {stabilizationWindowSeconds: 300, policies: [{type: Percent, value: 10, periodSeconds: 60}]}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 50%, selector: {matchLabels: {app: web}}}
