apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: copysets.kascade.dev
spec:
  group: kascade.dev
  scope: Namespaced
  names:
    kind: CopySet
    plural: copysets
    categories:
      - kascade
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: READY
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
          priority: 0
        - name: SYNCED
          type: integer
          jsonPath: .status.synced
          priority: 0
        - name: HELD
          type: integer
          jsonPath: .status.held
          priority: 0
        - name: FAILING
          type: integer
          jsonPath: .status.failing
          priority: 0
        - name: STRAY
          type: integer
          jsonPath: .status.stray
          priority: 0
        - name: RETAINED
          type: integer
          jsonPath: .status.retained
          priority: 0
        - name: SCHEDULED
          type: integer
          jsonPath: .status.scheduled
          priority: 1
        - name: MESSAGE
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: AGE
          type: date
          jsonPath: .metadata.creationTimestamp
          priority: 0
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          properties:
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 63
            spec:
              type: object
              properties:
                suspend:
                  description: Stops every write, queued Decisions included.
                  type: boolean
                naming:
                  description: "Where new copies go. Default: same, and isolated on kcp."
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                        '').replace('\r', '') in
                        ["same","isolated","api-syncagent"]
                      message: "must be one of: same, isolated, api-syncagent"
                replaces:
                  description: The agent that served these sources before. Its finalizer on them
                    becomes this agent's to remove.
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                        '').replace('\r', '') in ["api-syncagent"]
                      message: "must be one of: api-syncagent"
                resources:
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      apiVersion:
                        type: string
                        maxLength: 253
                        pattern: ^([a-z0-9][a-z0-9.-]*\/)?[a-z][a-z0-9-]*$
                      kind:
                        type: string
                        maxLength: 63
                        pattern: ^[A-Za-z][A-Za-z0-9-]*$
                      namespaces:
                        description: "Default: all."
                        minItems: 1
                        maxItems: 1000
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 63
                      namespaceSelector:
                        description: On the labels of the source's Namespace.
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 253
                          matchExpressions:
                            maxItems: 32
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                values:
                                  maxItems: 256
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 253
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: self.operator.endsWith('In') == (has(self.values) && size(self.values) >
                                    0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                        x-kubernetes-validations:
                          - rule: (has(self.matchLabels) && size(self.matchLabels) > 0) ||
                              (has(self.matchExpressions) &&
                              size(self.matchExpressions) > 0)
                            message: "an empty selector is refused: give matchLabels or matchExpressions, or
                              leave it out"
                      workspaces:
                        minItems: 1
                        maxItems: 256
                        type: array
                        items:
                          type: string
                          maxLength: 253
                          pattern: ^([a-z0-9-]+:)*([a-z0-9-]+|\*)$
                        description: "On kcp: paths or cluster names. A last * matches all below."
                      selector:
                        type: object
                        properties:
                          matchLabels:
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 253
                          matchExpressions:
                            maxItems: 32
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                values:
                                  maxItems: 256
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 253
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: self.operator.endsWith('In') == (has(self.values) && size(self.values) >
                                    0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                        x-kubernetes-validations:
                          - rule: (has(self.matchLabels) && size(self.matchLabels) > 0) ||
                              (has(self.matchExpressions) &&
                              size(self.matchExpressions) > 0)
                            message: "an empty selector is refused: give matchLabels or matchExpressions, or
                              leave it out"
                      exclude:
                        description: What matches any of these is not selected by this entry.
                        maxItems: 32
                        type: array
                        items:
                          type: object
                          properties:
                            componentNames:
                              description: Values of the label app.oam.dev/component.
                              minItems: 1
                              maxItems: 256
                              type: array
                              items:
                                type: string
                                minLength: 1
                                maxLength: 253
                            componentTypes:
                              description: Values of the label workload.oam.dev/type.
                              minItems: 1
                              maxItems: 256
                              type: array
                              items:
                                type: string
                                minLength: 1
                                maxLength: 253
                            oamTypes:
                              description: Values of the label app.oam.dev/resourceType.
                              minItems: 1
                              maxItems: 256
                              type: array
                              items:
                                type: string
                                minLength: 1
                                maxLength: 253
                            traitTypes:
                              description: Values of the label trait.oam.dev/type.
                              minItems: 1
                              maxItems: 256
                              type: array
                              items:
                                type: string
                                minLength: 1
                                maxLength: 253
                            resourceTypes:
                              description: Kinds, such as Job.
                              minItems: 1
                              maxItems: 256
                              type: array
                              items:
                                type: string
                                minLength: 1
                                maxLength: 253
                            resourceNames:
                              minItems: 1
                              maxItems: 256
                              type: array
                              items:
                                type: string
                                minLength: 1
                                maxLength: 253
                            namespaces:
                              minItems: 1
                              maxItems: 256
                              type: array
                              items:
                                type: string
                                minLength: 1
                                maxLength: 253
                            workspaces:
                              minItems: 1
                              maxItems: 256
                              type: array
                              items:
                                type: string
                                maxLength: 253
                                pattern: ^([a-z0-9-]+:)*([a-z0-9-]+|\*)$
                              description: "On kcp: paths or cluster names. A last * matches all below."
                            matchLabels:
                              type: object
                              additionalProperties:
                                type: string
                                maxLength: 253
                              x-kubernetes-validations:
                                - rule: size(self) > 0
                                  message: "an empty matchLabels is refused: give at least one label, or leave it
                                    out"
                          x-kubernetes-validations:
                            - rule: has(self.componentNames) || has(self.componentTypes) || has(self.oamTypes)
                                || has(self.traitTypes) ||
                                has(self.resourceTypes) ||
                                has(self.resourceNames) || has(self.namespaces)
                                || has(self.workspaces) || has(self.matchLabels)
                              message: "an empty selector is refused: give at least one of componentNames,
                                componentTypes, oamTypes, traitTypes,
                                resourceTypes, resourceNames, namespaces,
                                workspaces, matchLabels"
                      syncStatus:
                        description: Sends the copy's status back. For one agent per source.
                        type: boolean
                      related:
                        maxItems: 16
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              minLength: 1
                              maxLength: 63
                            origin:
                              description: "The side that the object is made on: source or service."
                              type: string
                              maxLength: 64
                              x-kubernetes-validations:
                                - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                                    '').replace('\r', '') in
                                    ["source","service"]
                                  message: "must be one of: source, service"
                            apiVersion:
                              type: string
                              maxLength: 253
                              pattern: ^([a-z0-9][a-z0-9.-]*\/)?[a-z][a-z0-9-]*$
                            kind:
                              type: string
                              maxLength: 63
                              pattern: ^[A-Za-z][A-Za-z0-9-]*$
                            reference:
                              description: A field path that yields a name or a list of names. Lists on the
                                way are walked.
                              type: string
                              maxLength: 253
                              pattern: ^[\w-]+(\.[\w-]+)*$
                            cleanup:
                              description: "For origin service: false leaves the object when its primary
                                goes."
                              type: boolean
                            copyAs:
                              description: The copy's kind, if it is not the original's.
                              type: object
                              properties:
                                apiVersion:
                                  type: string
                                  maxLength: 253
                                  pattern: ^([a-z0-9][a-z0-9.-]*\/)?[a-z][a-z0-9-]*$
                                kind:
                                  type: string
                                  maxLength: 63
                                  pattern: ^[A-Za-z][A-Za-z0-9-]*$
                              required:
                                - apiVersion
                                - kind
                            mutation:
                              type: object
                              properties:
                                spec:
                                  description: Steps that make the copy from its original.
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      cel:
                                        type: object
                                        properties:
                                          path:
                                            type: string
                                            minLength: 1
                                            maxLength: 1024
                                            description: A path in gjson syntax, such as spec.users.0.name.
                                          expression:
                                            type: string
                                            minLength: 1
                                            maxLength: 4096
                                        required:
                                          - path
                                          - expression
                                      template:
                                        type: object
                                        properties:
                                          path:
                                            type: string
                                            minLength: 1
                                            maxLength: 1024
                                            description: A path in gjson syntax, such as spec.users.0.name.
                                          template:
                                            type: string
                                            maxLength: 16384
                                            description: A Go template.
                                        required:
                                          - path
                                          - template
                                      regex:
                                        type: object
                                        properties:
                                          path:
                                            type: string
                                            minLength: 1
                                            maxLength: 1024
                                            description: A path in gjson syntax, such as spec.users.0.name.
                                          pattern:
                                            description: In Go's syntax. Without one, the replacement is the result.
                                            type: string
                                            maxLength: 4096
                                          replacement:
                                            description: $1 is the first group.
                                            type: string
                                            maxLength: 16384
                                        required:
                                          - path
                                      delete:
                                        type: object
                                        properties:
                                          path:
                                            type: string
                                            minLength: 1
                                            maxLength: 1024
                                            description: A path in gjson syntax, such as spec.users.0.name.
                                        required:
                                          - path
                                    x-kubernetes-validations:
                                      - rule: "(has(self.cel) ? 1 : 0) + (has(self.template) ? 1 : 0) + (has(self.regex)
                                          ? 1 : 0) + (has(self.delete) ? 1 : 0)
                                          == 1"
                                        message: give exactly one of cel, template, regex, delete
                                status:
                                  description: Steps that make the status that is sent on.
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      cel:
                                        type: object
                                        properties:
                                          path:
                                            type: string
                                            minLength: 1
                                            maxLength: 1024
                                            description: A path in gjson syntax, such as spec.users.0.name.
                                          expression:
                                            type: string
                                            minLength: 1
                                            maxLength: 4096
                                        required:
                                          - path
                                          - expression
                                      template:
                                        type: object
                                        properties:
                                          path:
                                            type: string
                                            minLength: 1
                                            maxLength: 1024
                                            description: A path in gjson syntax, such as spec.users.0.name.
                                          template:
                                            type: string
                                            maxLength: 16384
                                            description: A Go template.
                                        required:
                                          - path
                                          - template
                                      regex:
                                        type: object
                                        properties:
                                          path:
                                            type: string
                                            minLength: 1
                                            maxLength: 1024
                                            description: A path in gjson syntax, such as spec.users.0.name.
                                          pattern:
                                            description: In Go's syntax. Without one, the replacement is the result.
                                            type: string
                                            maxLength: 4096
                                          replacement:
                                            description: $1 is the first group.
                                            type: string
                                            maxLength: 16384
                                        required:
                                          - path
                                      delete:
                                        type: object
                                        properties:
                                          path:
                                            type: string
                                            minLength: 1
                                            maxLength: 1024
                                            description: A path in gjson syntax, such as spec.users.0.name.
                                        required:
                                          - path
                                    x-kubernetes-validations:
                                      - rule: "(has(self.cel) ? 1 : 0) + (has(self.template) ? 1 : 0) + (has(self.regex)
                                          ? 1 : 0) + (has(self.delete) ? 1 : 0)
                                          == 1"
                                        message: give exactly one of cel, template, regex, delete
                            selector:
                              type: object
                              properties:
                                matchLabels:
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 16384
                                matchExpressions:
                                  maxItems: 32
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                        minLength: 1
                                        maxLength: 253
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                      values:
                                        maxItems: 256
                                        type: array
                                        items:
                                          type: string
                                          maxLength: 253
                                    required:
                                      - key
                                      - operator
                                    x-kubernetes-validations:
                                      - rule: self.operator.endsWith('In') == (has(self.values) && size(self.values) >
                                          0)
                                        message: In and NotIn need values; Exists and DoesNotExist take none
                              x-kubernetes-validations:
                                - rule: (has(self.matchLabels) && size(self.matchLabels) > 0) ||
                                    (has(self.matchExpressions) &&
                                    size(self.matchExpressions) > 0)
                                  message: "an empty selector is refused: give matchLabels or matchExpressions, or
                                    leave it out"
                            path:
                              description: A gjson path that yields names. It is read on both primaries, and
                                paired in order.
                              type: string
                              minLength: 1
                              maxLength: 1024
                            regex:
                              description: Applied to each name that path yields.
                              type: object
                              properties:
                                pattern:
                                  description: In Go's syntax. Without one, the replacement is the result.
                                  type: string
                                  maxLength: 4096
                                replacement:
                                  description: $1 is the first group.
                                  type: string
                                  maxLength: 16384
                            template:
                              description: A Go template that gives one name. It is evaluated on each side's
                                primary.
                              type: string
                              maxLength: 16384
                            rewrite:
                              description: "Gives what a selector or reference found its name on the other
                                side. Default: the same name."
                              type: object
                              properties:
                                regex:
                                  type: object
                                  properties:
                                    pattern:
                                      description: In Go's syntax. Without one, the replacement is the result.
                                      type: string
                                      maxLength: 4096
                                    replacement:
                                      description: $1 is the first group.
                                      type: string
                                      maxLength: 16384
                                template:
                                  type: string
                                  maxLength: 16384
                                  description: A Go template.
                              x-kubernetes-validations:
                                - rule: "(has(self.regex) ? 1 : 0) + (has(self.template) ? 1 : 0) == 1"
                                  message: give exactly one of regex, template
                            namespace:
                              description: "Finds namespaces in the same ways. Default: each primary's own."
                              type: object
                              properties:
                                selector:
                                  type: object
                                  properties:
                                    matchLabels:
                                      type: object
                                      additionalProperties:
                                        type: string
                                        maxLength: 16384
                                    matchExpressions:
                                      maxItems: 32
                                      type: array
                                      items:
                                        type: object
                                        properties:
                                          key:
                                            type: string
                                            minLength: 1
                                            maxLength: 253
                                          operator:
                                            type: string
                                            enum:
                                              - In
                                              - NotIn
                                              - Exists
                                              - DoesNotExist
                                          values:
                                            maxItems: 256
                                            type: array
                                            items:
                                              type: string
                                              maxLength: 253
                                        required:
                                          - key
                                          - operator
                                        x-kubernetes-validations:
                                          - rule: self.operator.endsWith('In') == (has(self.values) && size(self.values) >
                                              0)
                                            message: In and NotIn need values; Exists and DoesNotExist take none
                                  x-kubernetes-validations:
                                    - rule: (has(self.matchLabels) && size(self.matchLabels) > 0) ||
                                        (has(self.matchExpressions) &&
                                        size(self.matchExpressions) > 0)
                                      message: "an empty selector is refused: give matchLabels or matchExpressions, or
                                        leave it out"
                                path:
                                  description: A gjson path that yields names. It is read on both primaries, and
                                    paired in order.
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                regex:
                                  description: Applied to each name that path yields.
                                  type: object
                                  properties:
                                    pattern:
                                      description: In Go's syntax. Without one, the replacement is the result.
                                      type: string
                                      maxLength: 4096
                                    replacement:
                                      description: $1 is the first group.
                                      type: string
                                      maxLength: 16384
                                template:
                                  description: A Go template that gives one name. It is evaluated on each side's
                                    primary.
                                  type: string
                                  maxLength: 16384
                                rewrite:
                                  description: "Gives what a selector or reference found its name on the other
                                    side. Default: the same name."
                                  type: object
                                  properties:
                                    regex:
                                      type: object
                                      properties:
                                        pattern:
                                          description: In Go's syntax. Without one, the replacement is the result.
                                          type: string
                                          maxLength: 4096
                                        replacement:
                                          description: $1 is the first group.
                                          type: string
                                          maxLength: 16384
                                    template:
                                      type: string
                                      maxLength: 16384
                                      description: A Go template.
                                  x-kubernetes-validations:
                                    - rule: "(has(self.regex) ? 1 : 0) + (has(self.template) ? 1 : 0) == 1"
                                      message: give exactly one of regex, template
                              x-kubernetes-validations:
                                - rule: has(self.path) || has(self.template) || has(self.selector)
                                  message: give one of path, template, selector
                                - rule: "(has(self.path) ? 1 : 0) + (has(self.template) ? 1 : 0) <= 1"
                                  message: give only one of path, template
                                - rule: "!has(self.regex) || has(self.path)"
                                  message: regex needs a path
                                - rule: "!has(self.rewrite) || !(has(self.path) || has(self.template))"
                                  message: path and template give the names of both sides, and take no rewrite
                            ownership:
                              description: "For origin service: any sends back a named object that the
                                primary's copy does not own."
                              type: string
                              maxLength: 64
                              x-kubernetes-validations:
                                - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                                    '').replace('\r', '') in ["required","any"]
                                  message: "must be one of: required, any"
                            syncStatus:
                              description: Copies the original's status too.
                              type: boolean
                          required:
                            - name
                            - origin
                            - apiVersion
                            - kind
                          x-kubernetes-validations:
                            - rule: has(self.reference) || has(self.path) || has(self.template) ||
                                has(self.selector)
                              message: give one of reference, path, template, selector
                            - rule: "(has(self.reference) ? 1 : 0) + (has(self.path) ? 1 : 0) +
                                (has(self.template) ? 1 : 0) <= 1"
                              message: give only one of reference, path, template
                            - rule: "!has(self.regex) || has(self.path)"
                              message: regex needs a path
                            - rule: "!has(self.rewrite) || !(has(self.path) || has(self.template))"
                              message: path and template give the names of both sides, and take no rewrite
                            - rule: "!has(self.copyAs) || !(self.kind == 'Namespace' && self.apiVersion ==
                                'v1' || self.kind == 'CustomResourceDefinition'
                                &&
                                self.apiVersion.startsWith('apiextensions.k8s.i\
                                o/') || self.copyAs.kind == 'Namespace' &&
                                self.copyAs.apiVersion == 'v1' ||
                                self.copyAs.kind == 'CustomResourceDefinition'
                                &&
                                self.copyAs.apiVersion.startsWith('apiextension\
                                s.k8s.io/'))"
                              message: copyAs does not go from or to a Namespace or a CustomResourceDefinition
                      drift:
                        description: "Under keep, an edit of the copy stands until the source changes
                          that field. Default: repair."
                        type: string
                        maxLength: 64
                        x-kubernetes-validations:
                          - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                              '').replace('\r', '') in ["repair","keep"]
                            message: "must be one of: repair, keep"
                      ignoreDifferences:
                        type: object
                        properties:
                          jsonPointers:
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 512
                              pattern: ^(\/([^/~]|~[01])+)+$
                          managedFieldsManagers:
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              minLength: 1
                              maxLength: 128
                        description: Fields that are written when a copy is made, and are the service
                          cluster's from then on.
                      copyAs:
                        description: The copy's kind, if it is not the original's.
                        type: object
                        properties:
                          apiVersion:
                            type: string
                            maxLength: 253
                            pattern: ^([a-z0-9][a-z0-9.-]*\/)?[a-z][a-z0-9-]*$
                          kind:
                            type: string
                            maxLength: 63
                            pattern: ^[A-Za-z][A-Za-z0-9-]*$
                        required:
                          - apiVersion
                          - kind
                      mutation:
                        type: object
                        properties:
                          spec:
                            description: Steps that make the copy from its original.
                            maxItems: 64
                            type: array
                            items:
                              type: object
                              properties:
                                cel:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      minLength: 1
                                      maxLength: 1024
                                      description: A path in gjson syntax, such as spec.users.0.name.
                                    expression:
                                      type: string
                                      minLength: 1
                                      maxLength: 4096
                                  required:
                                    - path
                                    - expression
                                template:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      minLength: 1
                                      maxLength: 1024
                                      description: A path in gjson syntax, such as spec.users.0.name.
                                    template:
                                      type: string
                                      maxLength: 16384
                                      description: A Go template.
                                  required:
                                    - path
                                    - template
                                regex:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      minLength: 1
                                      maxLength: 1024
                                      description: A path in gjson syntax, such as spec.users.0.name.
                                    pattern:
                                      description: In Go's syntax. Without one, the replacement is the result.
                                      type: string
                                      maxLength: 4096
                                    replacement:
                                      description: $1 is the first group.
                                      type: string
                                      maxLength: 16384
                                  required:
                                    - path
                                delete:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      minLength: 1
                                      maxLength: 1024
                                      description: A path in gjson syntax, such as spec.users.0.name.
                                  required:
                                    - path
                              x-kubernetes-validations:
                                - rule: "(has(self.cel) ? 1 : 0) + (has(self.template) ? 1 : 0) + (has(self.regex)
                                    ? 1 : 0) + (has(self.delete) ? 1 : 0) == 1"
                                  message: give exactly one of cel, template, regex, delete
                          status:
                            description: Steps that make the status that is sent on.
                            maxItems: 64
                            type: array
                            items:
                              type: object
                              properties:
                                cel:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      minLength: 1
                                      maxLength: 1024
                                      description: A path in gjson syntax, such as spec.users.0.name.
                                    expression:
                                      type: string
                                      minLength: 1
                                      maxLength: 4096
                                  required:
                                    - path
                                    - expression
                                template:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      minLength: 1
                                      maxLength: 1024
                                      description: A path in gjson syntax, such as spec.users.0.name.
                                    template:
                                      type: string
                                      maxLength: 16384
                                      description: A Go template.
                                  required:
                                    - path
                                    - template
                                regex:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      minLength: 1
                                      maxLength: 1024
                                      description: A path in gjson syntax, such as spec.users.0.name.
                                    pattern:
                                      description: In Go's syntax. Without one, the replacement is the result.
                                      type: string
                                      maxLength: 4096
                                    replacement:
                                      description: $1 is the first group.
                                      type: string
                                      maxLength: 16384
                                  required:
                                    - path
                                delete:
                                  type: object
                                  properties:
                                    path:
                                      type: string
                                      minLength: 1
                                      maxLength: 1024
                                      description: A path in gjson syntax, such as spec.users.0.name.
                                  required:
                                    - path
                              x-kubernetes-validations:
                                - rule: "(has(self.cel) ? 1 : 0) + (has(self.template) ? 1 : 0) + (has(self.regex)
                                    ? 1 : 0) + (has(self.delete) ? 1 : 0) == 1"
                                  message: give exactly one of cel, template, regex, delete
                      naming:
                        description: Where new copies go. What is left out follows the set's naming.
                        type: object
                        properties:
                          namespace:
                            type: string
                            maxLength: 16384
                            description: A Go template.
                          name:
                            type: string
                            maxLength: 16384
                            description: A Go template.
                    required:
                      - apiVersion
                      - kind
                    x-kubernetes-validations:
                      - rule: "!has(self.copyAs) || !(self.kind == 'Namespace' && self.apiVersion ==
                          'v1' || self.kind == 'CustomResourceDefinition' &&
                          self.apiVersion.startsWith('apiextensions.k8s.io/') ||
                          self.copyAs.kind == 'Namespace' &&
                          self.copyAs.apiVersion == 'v1' || self.copyAs.kind ==
                          'CustomResourceDefinition' &&
                          self.copyAs.apiVersion.startsWith('apiextensions.k8s.\
                          io/'))"
                        message: copyAs does not go from or to a Namespace or a CustomResourceDefinition
                  description: What to copy.
                syncOptions:
                  maxItems: 10
                  type: array
                  items:
                    type: string
                    maxLength: 64
                    x-kubernetes-validations:
                      - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                          '').replace('\r',
                          '').matches('^(prune=(always|never|confirm|if-requested|true|false)|delete=(always|never|confirm|if-requested|true|false)|replace=(always|never|confirm|if-requested|if-immutable-fields-updated|if-apply-failed-for-any-reason|true|false)|force=(always|never|confirm|if-requested|if-immutable-fields-updated|if-apply-failed-for-any-reason|true|false)|adopt=(always|never|confirm|if-requested|true|false))$')
                        message: "write one Option=value, such as Prune=confirm. Options: Prune, Delete,
                          Replace, Force, Adopt. Values: always, never, confirm,
                          if-requested; for Replace and Force also
                          if-immutable-fields-updated,
                          if-apply-failed-for-any-reason"
                  description: Whether a destructive step may happen, such as Prune=confirm.
                autoSync:
                  description: Standing requests.
                  type: object
                  properties:
                    prune:
                      type: boolean
                    replace:
                      type: boolean
                    force:
                      type: boolean
                locked:
                  description: Settings that annotations may not override. Locking Force locks
                    Replace too.
                  maxItems: 7
                  type: array
                  items:
                    type: string
                    maxLength: 64
                    x-kubernetes-validations:
                      - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                          '').replace('\r', '') in
                          ["prune","delete","replace","force","adopt","propagation","graceperiod"]
                        message: "must be one of: Prune, Delete, Replace, Force, Adopt, Propagation,
                          GracePeriod"
                garbageCollect:
                  type: object
                  properties:
                    propagation:
                      description: "What becomes of a deleted copy's dependents. Default: background."
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                            '').replace('\r', '') in
                            ["background","foreground","orphan","auto"]
                          message: "must be one of: background, foreground, orphan, auto"
                    onSetDelete:
                      description: "Default: retain."
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                            '').replace('\r', '') in ["retain","delete"]
                          message: "must be one of: retain, delete"
                    order:
                      description: "dependency: copies come and go by depends-on, sync-wave and kind.
                        Default: none."
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                            '').replace('\r', '') in ["none","dependency"]
                          message: "must be one of: none, dependency"
                    gracePeriod:
                      description: "How long a copy stays after its DELETE is due. Default: none."
                      type: string
                      maxLength: 32
                      pattern: ^(none|0|([0-9]+[smhd])+)$
                    waitForFinalizers:
                      description: The copy of a deleted source stays while one of these is on the
                        source.
                      maxItems: 16
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 317
                    rules:
                      maxItems: 64
                      type: array
                      items:
                        type: object
                        properties:
                          selector:
                            type: object
                            properties:
                              componentNames:
                                description: Values of the label app.oam.dev/component.
                                minItems: 1
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                              componentTypes:
                                description: Values of the label workload.oam.dev/type.
                                minItems: 1
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                              oamTypes:
                                description: Values of the label app.oam.dev/resourceType.
                                minItems: 1
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                              traitTypes:
                                description: Values of the label trait.oam.dev/type.
                                minItems: 1
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                              resourceTypes:
                                description: Kinds, such as Job.
                                minItems: 1
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                              resourceNames:
                                minItems: 1
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                              namespaces:
                                minItems: 1
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  minLength: 1
                                  maxLength: 253
                              workspaces:
                                minItems: 1
                                maxItems: 256
                                type: array
                                items:
                                  type: string
                                  maxLength: 253
                                  pattern: ^([a-z0-9-]+:)*([a-z0-9-]+|\*)$
                                description: "On kcp: paths or cluster names. A last * matches all below."
                              matchLabels:
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 253
                                x-kubernetes-validations:
                                  - rule: size(self) > 0
                                    message: "an empty matchLabels is refused: give at least one label, or leave it
                                      out"
                            x-kubernetes-validations:
                              - rule: has(self.componentNames) || has(self.componentTypes) || has(self.oamTypes)
                                  || has(self.traitTypes) ||
                                  has(self.resourceTypes) ||
                                  has(self.resourceNames) ||
                                  has(self.namespaces) || has(self.workspaces)
                                  || has(self.matchLabels)
                                message: "an empty selector is refused: give at least one of componentNames,
                                  componentTypes, oamTypes, traitTypes,
                                  resourceTypes, resourceNames, namespaces,
                                  workspaces, matchLabels"
                          propagation:
                            type: string
                            maxLength: 64
                            x-kubernetes-validations:
                              - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                                  '').replace('\r', '') in
                                  ["cascading","orphan"]
                                message: "must be one of: cascading, orphan. For foreground, annotate the source
                                  with
                                  syncagent.kcp.io/deletion-propagation-policy:
                                  foreground"
                          syncOptions:
                            maxItems: 10
                            type: array
                            items:
                              type: string
                              maxLength: 64
                              x-kubernetes-validations:
                                - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                                    '').replace('\r',
                                    '').matches('^(prune=(always|never|confirm|if-requested|true|false)|delete=(always|never|confirm|if-requested|true|false)|replace=(always|never|confirm|if-requested|if-immutable-fields-updated|if-apply-failed-for-any-reason|true|false)|force=(always|never|confirm|if-requested|if-immutable-fields-updated|if-apply-failed-for-any-reason|true|false)|adopt=(always|never|confirm|if-requested|true|false))$')
                                  message: "write one Option=value, such as Prune=confirm. Options: Prune, Delete,
                                    Replace, Force, Adopt. Values: always,
                                    never, confirm, if-requested; for Replace
                                    and Force also if-immutable-fields-updated,
                                    if-apply-failed-for-any-reason"
                            description: Whether a destructive step may happen, such as Prune=confirm.
                          gracePeriod:
                            type: string
                            maxLength: 32
                            pattern: ^(none|0|([0-9]+[smhd])+)$
                        required:
                          - selector
                deletionBudget:
                  description: Past max DELETEs within per, all further ones are held until
                    approved.
                  type: object
                  properties:
                    max:
                      type: integer
                      minimum: 0
                      maximum: 5000
                    per:
                      type: string
                      maxLength: 32
                      pattern: ^([1-9][0-9]*[smhd])+$
                    scope:
                      description: "tenant: each tenant has this budget. Default: set."
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.lowerAscii().replace(' ', '').replace('\t', '').replace('\n',
                            '').replace('\r', '') in ["set","tenant"]
                          message: "must be one of: set, tenant"
                  required:
                    - max
                    - per
              required:
                - resources
            status:
              type: object
              properties:
                synced:
                  type: integer
                held:
                  type: integer
                failing:
                  type: integer
                stray:
                  type: integer
                retained:
                  type: integer
                scheduled:
                  type: integer
                observedGeneration:
                  type: integer
                conditions:
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                      reason:
                        type: string
                      message:
                        type: string
                      lastTransitionTime:
                        type: string
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                kinds:
                  description: Kinds that may still have copies or finalizers of this set.
                  type: array
                  items:
                    type: object
                    properties:
                      apiVersion:
                        type: string
                      kind:
                        type: string
                    required:
                      - apiVersion
                      - kind
                retainedKinds:
                  description: Kinds that the set has let go of, leaving retained copies.
                  type: array
                  items:
                    type: string
                copyKinds:
                  description: "Under copyAs: the kinds that the copies of a kind have, or may
                    still have."
                  type: array
                  items:
                    type: object
                    properties:
                      apiVersion:
                        type: string
                      kind:
                        type: string
                      copyAs:
                        type: object
                        properties:
                          apiVersion:
                            type: string
                          kind:
                            type: string
                        required:
                          - apiVersion
                          - kind
                    required:
                      - apiVersion
                      - kind
                      - copyAs
                failures:
                  description: The first few failing objects.
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        type: string
                      message:
                        type: string
                    required:
                      - object
                      - message
                warnings:
                  type: array
                  items:
                    type: string
                budget:
                  type: object
                  properties:
                    spent:
                      type: array
                      items:
                        type: object
                        properties:
                          uid:
                            type: string
                          at:
                            type: string
                        required:
                          - uid
                          - at
                    exhausted:
                      type: boolean
                    approved:
                      type: boolean
                  required:
                    - spent
                    - exhausted
                exhaustedTenants:
                  description: "Under deletionBudget.scope: tenant."
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      approved:
                        type: boolean
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: syncrequests.kascade.dev
spec:
  group: kascade.dev
  scope: Namespaced
  names:
    kind: SyncRequest
    plural: syncrequests
    categories:
      - kascade
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: SET
          type: string
          jsonPath: .spec.set
          priority: 0
        - name: PHASE
          type: string
          jsonPath: .status.phase
          priority: 0
        - name: TOTAL
          type: integer
          jsonPath: .status.total
          priority: 0
        - name: DONE
          type: integer
          jsonPath: .status.done
          priority: 0
        - name: HELD
          type: integer
          jsonPath: .status.held
          priority: 0
        - name: SKIPPED
          type: integer
          jsonPath: .status.skipped
          priority: 0
        - name: FAILED
          type: integer
          jsonPath: .status.failed
          priority: 0
        - name: AGE
          type: date
          jsonPath: .metadata.creationTimestamp
          priority: 0
      schema:
        openAPIV3Schema:
          type: object
          required:
            - spec
          properties:
            metadata:
              type: object
              properties:
                name:
                  type: string
                  maxLength: 63
            spec:
              type: object
              properties:
                set:
                  type: string
                  minLength: 1
                  maxLength: 63
                selector:
                  type: object
                  properties:
                    componentNames:
                      description: Values of the label app.oam.dev/component.
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 253
                    componentTypes:
                      description: Values of the label workload.oam.dev/type.
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 253
                    oamTypes:
                      description: Values of the label app.oam.dev/resourceType.
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 253
                    traitTypes:
                      description: Values of the label trait.oam.dev/type.
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 253
                    resourceTypes:
                      description: Kinds, such as Job.
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 253
                    resourceNames:
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 253
                    namespaces:
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 253
                    workspaces:
                      minItems: 1
                      maxItems: 256
                      type: array
                      items:
                        type: string
                        maxLength: 253
                        pattern: ^([a-z0-9-]+:)*([a-z0-9-]+|\*)$
                      description: "On kcp: paths or cluster names. A last * matches all below."
                    matchLabels:
                      type: object
                      additionalProperties:
                        type: string
                        maxLength: 253
                      x-kubernetes-validations:
                        - rule: size(self) > 0
                          message: "an empty matchLabels is refused: give at least one label, or leave it
                            out"
                  x-kubernetes-validations:
                    - rule: has(self.componentNames) || has(self.componentTypes) || has(self.oamTypes)
                        || has(self.traitTypes) || has(self.resourceTypes) ||
                        has(self.resourceNames) || has(self.namespaces) ||
                        has(self.workspaces) || has(self.matchLabels)
                      message: "an empty selector is refused: give at least one of componentNames,
                        componentTypes, oamTypes, traitTypes, resourceTypes,
                        resourceNames, namespaces, workspaces, matchLabels"
                prune:
                  type: boolean
                replace:
                  type: boolean
                force:
                  type: boolean
                adopt:
                  type: boolean
              required:
                - set
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: "a SyncRequest acts once and cannot be changed: make a new one"
            status:
              type: object
              properties:
                phase:
                  type: string
                  enum:
                    - Running
                    - Held
                    - Succeeded
                    - Failed
                  description: "Held: all that is left waits for approval. Succeeded and Failed
                    are final."
                message:
                  type: string
                total:
                  type: integer
                done:
                  type: integer
                held:
                  type: integer
                skipped:
                  type: integer
                  description: Left as they are, because policy or the request says so.
                failed:
                  type: integer
                results:
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        type: string
                      result:
                        type: string
                        enum:
                          - skipped
                          - failed
                      message:
                        type: string
                    required:
                      - object
                      - result
                      - message
                  description: The first few objects that were skipped or failed.
                pending:
                  type: array
                  items:
                    type: string
                  description: A digest of each object, in its state at the start, that is still
                    to do.
              required:
                - phase
                - message
                - total
                - done
                - held
                - skipped
                - failed
                - results
                - pending
