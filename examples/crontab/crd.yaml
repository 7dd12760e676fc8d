apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: crontabs.stable.example.com
spec:
  group: stable.example.com
  scope: Namespaced
  names:
    kind: CronTab
    plural: crontabs
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [replicas, maxReplicas]
              x-kubernetes-validations:
                - rule: self.replicas <= self.maxReplicas
                  message: replicas should be smaller than or equal to maxReplicas
                  fieldPath: .replicas
              properties:
                cronSpec:
                  type: string
                replicas:
                  type: integer
                maxReplicas:
                  type: integer
