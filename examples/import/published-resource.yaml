# What api-syncagent is given for a Database that reads one Secret and hands another back.
apiVersion: syncagent.kcp.io/v1alpha1
kind: PublishedResource
metadata:
  name: databases
spec:
  resource:
    apiGroup: example.com
    versions: [v1]
    kind: Database
  related:
    - identifier: password
      origin: kcp
      version: v1
      resource: secrets
      object:
        reference:
          path: spec.passwordSecret
    - identifier: connection
      origin: service
      version: v1
      resource: secrets
      object:
        reference:
          path: status.connectionSecret
