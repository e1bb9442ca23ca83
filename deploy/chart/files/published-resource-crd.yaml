apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: publishedresources.syncagent.kcp.io
spec:
  group: syncagent.kcp.io
  scope: Cluster
  names:
    kind: PublishedResource
    plural: publishedresources
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: SCHEMA
          type: string
          jsonPath: .status.resourceSchemaName
        - name: AGE
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                resource:
                  type: object
                  properties:
                    apiGroup:
                      type: string
                    version:
                      type: string
                    versions:
                      nullable: true
                      type: array
                      items:
                        type: string
                    kind:
                      type: string
                  required:
                    - apiGroup
                    - kind
                filter:
                  nullable: true
                  type: object
                  properties:
                    namespace:
                      nullable: true
                      type: object
                      properties:
                        matchLabels:
                          nullable: true
                          type: object
                          additionalProperties:
                            type: string
                        matchExpressions:
                          nullable: true
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                type: array
                                items:
                                  type: string
                            required:
                              - key
                              - operator
                    resource:
                      nullable: true
                      type: object
                      properties:
                        matchLabels:
                          nullable: true
                          type: object
                          additionalProperties:
                            type: string
                        matchExpressions:
                          nullable: true
                          type: array
                          items:
                            type: object
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                type: array
                                items:
                                  type: string
                            required:
                              - key
                              - operator
                naming:
                  nullable: true
                  type: object
                  properties:
                    name:
                      type: string
                    namespace:
                      type: string
                enableWorkspacePaths:
                  default: false
                  type: boolean
                projection:
                  nullable: true
                  type: object
                  properties:
                    group:
                      type: string
                    version:
                      type: string
                    versions:
                      nullable: true
                      type: object
                      additionalProperties:
                        type: string
                    kind:
                      type: string
                    scope:
                      type: string
                      enum:
                        - Cluster
                        - Namespaced
                    plural:
                      type: string
                    shortNames:
                      nullable: true
                      type: array
                      items:
                        type: string
                    categories:
                      nullable: true
                      type: array
                      items:
                        type: string
                mutation:
                  nullable: true
                  type: object
                  properties:
                    spec:
                      nullable: true
                      type: array
                      items:
                        type: object
                        properties:
                          delete:
                            nullable: true
                            type: object
                            properties:
                              path:
                                type: string
                            required:
                              - path
                          regex:
                            nullable: true
                            type: object
                            properties:
                              path:
                                type: string
                              pattern:
                                type: string
                              replacement:
                                type: string
                            required:
                              - path
                          template:
                            nullable: true
                            type: object
                            properties:
                              path:
                                type: string
                              template:
                                type: string
                            required:
                              - path
                              - template
                          cel:
                            nullable: true
                            type: object
                            properties:
                              path:
                                type: string
                              expression:
                                type: string
                            required:
                              - path
                              - expression
                    status:
                      nullable: true
                      type: array
                      items:
                        type: object
                        properties:
                          delete:
                            nullable: true
                            type: object
                            properties:
                              path:
                                type: string
                            required:
                              - path
                          regex:
                            nullable: true
                            type: object
                            properties:
                              path:
                                type: string
                              pattern:
                                type: string
                              replacement:
                                type: string
                            required:
                              - path
                          template:
                            nullable: true
                            type: object
                            properties:
                              path:
                                type: string
                              template:
                                type: string
                            required:
                              - path
                              - template
                          cel:
                            nullable: true
                            type: object
                            properties:
                              path:
                                type: string
                              expression:
                                type: string
                            required:
                              - path
                              - expression
                related:
                  nullable: true
                  type: array
                  items:
                    type: object
                    properties:
                      identifier:
                        type: string
                      origin:
                        type: string
                        enum:
                          - kcp
                          - service
                      group:
                        type: string
                      version:
                        type: string
                      resource:
                        type: string
                      kind:
                        type: string
                        enum:
                          - Secret
                          - ConfigMap
                      identityHash:
                        type: string
                      projection:
                        nullable: true
                        type: object
                        properties:
                          group:
                            type: string
                          version:
                            type: string
                          resource:
                            type: string
                      object:
                        type: object
                        properties:
                          reference:
                            nullable: true
                            type: object
                            properties:
                              path:
                                type: string
                              regex:
                                nullable: true
                                type: object
                                properties:
                                  pattern:
                                    type: string
                                  replacement:
                                    type: string
                            required:
                              - path
                          selector:
                            nullable: true
                            type: object
                            properties:
                              matchLabels:
                                nullable: true
                                type: object
                                additionalProperties:
                                  type: string
                              matchExpressions:
                                nullable: true
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                    values:
                                      type: array
                                      items:
                                        type: string
                                  required:
                                    - key
                                    - operator
                              rewrite:
                                nullable: true
                                type: object
                                properties:
                                  regex:
                                    nullable: true
                                    type: object
                                    properties:
                                      pattern:
                                        type: string
                                      replacement:
                                        type: string
                                  template:
                                    nullable: true
                                    type: object
                                    properties:
                                      template:
                                        default: ""
                                        type: string
                          template:
                            nullable: true
                            type: object
                            properties:
                              template:
                                default: ""
                                type: string
                          namespace:
                            nullable: true
                            type: object
                            properties:
                              reference:
                                nullable: true
                                type: object
                                properties:
                                  path:
                                    type: string
                                  regex:
                                    nullable: true
                                    type: object
                                    properties:
                                      pattern:
                                        type: string
                                      replacement:
                                        type: string
                                required:
                                  - path
                              selector:
                                nullable: true
                                type: object
                                properties:
                                  matchLabels:
                                    nullable: true
                                    type: object
                                    additionalProperties:
                                      type: string
                                  matchExpressions:
                                    nullable: true
                                    type: array
                                    items:
                                      type: object
                                      properties:
                                        key:
                                          type: string
                                        operator:
                                          type: string
                                        values:
                                          type: array
                                          items:
                                            type: string
                                      required:
                                        - key
                                        - operator
                                  rewrite:
                                    nullable: true
                                    type: object
                                    properties:
                                      regex:
                                        nullable: true
                                        type: object
                                        properties:
                                          pattern:
                                            type: string
                                          replacement:
                                            type: string
                                      template:
                                        nullable: true
                                        type: object
                                        properties:
                                          template:
                                            default: ""
                                            type: string
                              template:
                                nullable: true
                                type: object
                                properties:
                                  template:
                                    default: ""
                                    type: string
                      mutation:
                        nullable: true
                        type: object
                        properties:
                          spec:
                            nullable: true
                            type: array
                            items:
                              type: object
                              properties:
                                delete:
                                  nullable: true
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                  required:
                                    - path
                                regex:
                                  nullable: true
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                    pattern:
                                      type: string
                                    replacement:
                                      type: string
                                  required:
                                    - path
                                template:
                                  nullable: true
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                    template:
                                      type: string
                                  required:
                                    - path
                                    - template
                                cel:
                                  nullable: true
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                    expression:
                                      type: string
                                  required:
                                    - path
                                    - expression
                          status:
                            nullable: true
                            type: array
                            items:
                              type: object
                              properties:
                                delete:
                                  nullable: true
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                  required:
                                    - path
                                regex:
                                  nullable: true
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                    pattern:
                                      type: string
                                    replacement:
                                      type: string
                                  required:
                                    - path
                                template:
                                  nullable: true
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                    template:
                                      type: string
                                  required:
                                    - path
                                    - template
                                cel:
                                  nullable: true
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                    expression:
                                      type: string
                                  required:
                                    - path
                                    - expression
                      syncStatus:
                        default: false
                        type: boolean
                      cleanup:
                        default: false
                        type: boolean
                      watch:
                        x-kubernetes-preserve-unknown-fields: true
                    required:
                      - identifier
                      - origin
                      - object
                synchronization:
                  nullable: true
                  type: object
                  properties:
                    enabled:
                      default: false
                      type: boolean
              required:
                - resource
            status:
              nullable: true
              type: object
              properties:
                resourceSchemaName:
                  type: string
          required:
            - spec
