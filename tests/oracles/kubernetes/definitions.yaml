# What the cluster holds before the first mutant arrives, and what vetbox gets as a data file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Database, plural: databases}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        properties:
          spec:
            type: object
            required: [engine]
            x-kubernetes-validations:
            - {rule: self.replicas <= self.maxReplicas, message: replicas must not exceed maxReplicas}
            - rule: "!has(self.backup) || self.engine != 'memory'"
            properties:
              engine:
                type: string
                enum: [postgres, mysql, memory]
                x-kubernetes-validations: [{rule: self == oldSelf}]
              replicas: {type: integer, minimum: 1, default: 1}
              maxReplicas: {type: integer, format: int32, maximum: 100, default: 5}
              ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1}
              storageGb: {type: integer, multipleOf: 10, x-kubernetes-validations: [{rule: self >= oldSelf}]}
              memory: {type: string, maxLength: 20, x-kubernetes-validations: [{rule: isQuantity(self)}]}
              port: {x-kubernetes-int-or-string: true}
              note: {type: string, nullable: true, minLength: 2, maxLength: 20}
              tags: {type: array, maxItems: 4, x-kubernetes-list-type: set, items: {type: string, pattern: '^[a-z]+$'}}
              settings: {type: object, maxProperties: 3, additionalProperties: {type: string}}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
              backup:
                type: object
                oneOf: [{required: [every]}, {required: [at]}]
                properties:
                  every: {type: string, format: duration}
                  at: {type: string, format: date-time}
                  key: {type: string, format: byte}
                  target: {type: string, format: ipv4}
              users:
                type: array
                maxItems: 8
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                x-kubernetes-validations: [{rule: 'self.filter(u, u.admin).size() <= 1'}]
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, maxLength: 30}
                    admin: {type: boolean, default: false}
                    network: {type: string, maxLength: 50, x-kubernetes-validations: [{rule: isCIDR(self)}]}
          status:
            type: object
            properties: {phase: {type: string, enum: [Ready]}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: bundles.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Bundle, plural: bundles}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations: [{rule: "self.metadata.name.startsWith('b')"}]
        properties:
          spec:
            type: object
            properties:
              resource: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              source: {type: string, maxLength: 200, x-kubernetes-validations: [{rule: "url(self).getScheme() == 'https'"}]}
              weights:
                type: object
                maxProperties: 10
                additionalProperties: {type: integer}
                x-kubernetes-validations: [{rule: 'self.map(k, self[k]).sum() == 100'}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: strict}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [deployments, configmaps]}]
  variables: [{name: pod, expression: object.spec.template.spec}]
  validations:
  - expression: object.spec.replicas <= 5 && object.spec.strategy.type == 'RollingUpdate'
  - expression: "!has(variables.pod.hostNetwork) && variables.pod.dnsPolicy == 'ClusterFirst'"
  - expression: variables.pod.containers.all(c, c.imagePullPolicy == 'IfNotPresent' && c.resources.limits.cpu == '500m')
  - expression: variables.pod.containers.all(c, !has(c.ports) || c.ports.all(p, p.protocol == 'TCP'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: strict}
spec:
  policyName: strict
  validationActions: [Deny]
  matchResources: {objectSelector: {matchLabels: {policy: strict}}}
