{{- /* With such a Secret, whoever may write Secrets could act as any ServiceAccount. */}}
{{- $name := include "outrigger.name" . }}
{{- $isWanted := ne (toString .Values.tokenSecretPolicy) "false" }}
{{- /* A release that installs nothing else outside its namespaces may have no right to. */}}
{{- $mayInstall := or .Values.installCRDs (empty .Values.namespaces) }}
{{- if and $isWanted $mayInstall (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) }}
{{- $account := printf "system:serviceaccount:%s:%s" .Release.Namespace $name }}
{{- $users := list (print $name "-functions") (print $account "-functions") (print $account "-controller") }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "outrigger.metadata" (list $ "token-secrets" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE] }
  validations:
    - expression: >-
        !has(object.type) ||
        !(object.type in ["kubernetes.io/service-account-token", "bootstrap.kubernetes.io/token"]) ||
        !(request.userInfo.username in {{ toJson $users }})
      message: Outrigger may not write a Secret that holds a ServiceAccount token or a bootstrap token.
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "outrigger.metadata" (list $ "token-secrets" "") }}
spec:
  policyName: {{ $name }}-token-secrets
  validationActions: [Deny]
{{- end }}
