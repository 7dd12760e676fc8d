# The snippet misspells SecRequestBodyAccess. Deployed, it would take the WAF off every route.
#
#   vetbox check examples/ingress
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
  namespace: shop
  annotations:
    nginx.ingress.kubernetes.io/ssl-redirect: "true"
    nginx.ingress.kubernetes.io/proxy-body-size: 10m
    nginx.ingress.kubernetes.io/modsecurity-snippet: |
      SecRuleEngine On
      SecResquestBodyAccess On
      SecRuleRemoveById 942100
spec:
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: shop
                port:
                  number: 80
