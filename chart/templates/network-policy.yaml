{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "outrigger.metadata" (list $ (include "outrigger.part" .) .Release.Namespace) }}
spec:
  podSelector:
    matchLabels:
      {{- include "outrigger.podSelector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with no peers would admit all. */}}
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress:
    - from: {{ toJson . }}
      ports: [{ port: 8080, protocol: TCP }]
  {{- end }}
  egress:
    {{- range .Values.networkPolicy.egress }}
    - {{ toJson . }}
    {{- end }}
    {{- if not .Values.aws.roleArn }}
    # The EKS Pod Identity agent.
    - to:
        - ipBlock: { cidr: 169.254.170.23/32 }
        - ipBlock: { cidr: "fd00:ec2::23/128" }
      ports: [{ port: 80, protocol: TCP }]
    {{- end }}
{{- end }}
