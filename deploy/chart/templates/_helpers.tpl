{{/*
Takes (list PARENT KEY VALUE), and changes PARENT at KEY. At any depth, maps are merged and lists are
added to the end. Helm's mergeOverwrite would replace a list.
*/}}
{{- define "node-warden.merge" }}
  {{- $parent := index . 0 }}
  {{- $key := index . 1 }}
  {{- $value := index . 2 }}
  {{- if kindIs "map" $value }}
    {{- range $name, $member := $value }}
      {{- $_ := set $parent $key (get $parent $key | default dict) }}
      {{- include "node-warden.merge" (list (get $parent $key) $name $member) }}
    {{- end }}
  {{- else if kindIs "slice" $value }}
    {{- with $value }}
      {{- $_ := set $parent $key (concat (get $parent $key | default list) .) }}
    {{- end }}
  {{- else if not (kindIs "invalid" $value) }}
    {{- $_ := set $parent $key $value }}
  {{- end }}
{{- end }}

{{/* Applies the values to a pod template. Takes (list $ TEMPLATE .Values.operator), or agent. */}}
{{- define "node-warden.pod" }}
  {{- $root := index . 0 }}
  {{- $pod := index . 1 }}
  {{- $values := index . 2 | default dict }}

  {{- $image := $root.Values.image }}
  {{- $reference := printf "%s:%s" $image.repository ($image.tag | default $root.Chart.AppVersion) }}
  {{- with $image.digest }}
    {{- $reference = printf "%s@%s" $reference . }}
  {{- end }}
  {{- range concat $pod.spec.containers ($pod.spec.initContainers | default list) }}
    {{- $_ := set . "image" $reference }}
    {{- $_ := set . "imagePullPolicy" $image.pullPolicy }}
  {{- end }}

  {{- include "node-warden.merge" (list $pod.metadata "labels" $values.podLabels) }}
  {{- include "node-warden.merge" (list $pod.metadata "annotations" $values.podAnnotations) }}
  {{- range $key := list "nodeSelector" "affinity" "tolerations" "topologySpreadConstraints" }}
    {{- include "node-warden.merge" (list $pod.spec $key (index $values $key)) }}
  {{- end }}
  {{- include "node-warden.merge" (list $pod.spec "imagePullSecrets" $root.Values.imagePullSecrets) }}
  {{- include "node-warden.merge" (list $pod.spec "volumes" $values.extraVolumes) }}
  {{- with $values.priorityClassName }}
    {{- $_ := set $pod.spec "priorityClassName" . }}
  {{- end }}

  {{- $main := first $pod.spec.containers }}
  {{- include "node-warden.merge" (list $main "resources" $values.resources) }}
  {{- include "node-warden.merge" (list $main "args" $values.extraArgs) }}
  {{- include "node-warden.merge" (list $main "env" $values.extraEnv) }}
  {{- include "node-warden.merge" (list $main "volumeMounts" $values.extraVolumeMounts) }}
{{- end }}

{{/* Spares an object when the release is uninstalled, or its Argo CD application deleted. */}}
{{- define "node-warden.keep" }}
  {{- include "node-warden.merge" (list .metadata "annotations" (dict "helm.sh/resource-policy" "keep")) }}
{{- end }}
