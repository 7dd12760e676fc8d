# This object breaks its CRD's rule on purpose: try `vetbox check examples/crontab`.
apiVersion: stable.example.com/v1
kind: CronTab
metadata:
  name: nightly
spec:
  cronSpec: "0 3 * * *"
  replicas: 20
  maxReplicas: 10
