apiVersion: v1
kind: Config
current-context: main
contexts:
- name: main
  context: {cluster: c, user: u, namespace: default}
clusters:
- name: c
  cluster:
    server: https://127.0.0.1:6443/
    certificate-authority-data: cGVt
    tls-server-name: kubernetes
    proxy-url: http://127.0.0.1:3128
users:
- name: u
  user:
    token: hush-hush
    client-certificate: client.crt
    client-key-data: a2V5
