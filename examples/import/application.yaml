# A KubeVela Application with two Jobs. The rule makes the first take its pods along.
apiVersion: core.oam.dev/v1beta1
kind: Application
metadata:
  name: nightly
spec:
  components:
    - name: cleanup
      type: k8s-objects
      properties:
        objects:
          - apiVersion: batch/v1
            kind: Job
            spec:
              template:
                spec:
                  restartPolicy: Never
                  containers:
                    - name: main
                      image: busybox:1.37
                      command: [echo, cleaned up]
    - name: audit
      type: k8s-objects
      properties:
        objects:
          - apiVersion: batch/v1
            kind: Job
            spec:
              template:
                spec:
                  restartPolicy: Never
                  containers:
                    - name: main
                      image: busybox:1.37
                      command: [echo, audited]
  policies:
    - name: pods
      type: garbage-collect
      properties:
        rules:
          - selector:
              componentNames: [cleanup]
            propagation: cascading
