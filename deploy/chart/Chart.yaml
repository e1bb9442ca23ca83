apiVersion: v2
name: kascade
description: One Kascade agent, which keeps copies of a source API's objects on this cluster
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.29.0-0"
