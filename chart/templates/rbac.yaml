{{- $name := include "outrigger.name" . }}
{{- $home := .Release.Namespace }}
{{- $reach := include "outrigger.reach" . | fromJson }}
{{- $served := .Values.namespaces | default (list "") }}

{{- $watcher := list (dict "kind" "ServiceAccount" "name" (print $name "-watcher") "namespace" $home) }}
{{- $functions := list (dict "kind" "User" "name" (print $name "-functions") "apiGroup" "rbac.authorization.k8s.io") }}
{{- if .Values.functions.createServiceAccount }}
{{- $functions = append $functions (dict "kind" "ServiceAccount" "name" (print $name "-functions") "namespace" $home) }}
{{- end }}

{{- range $served }}
{{- include "outrigger.grant" (list $ "watcher" . $reach.watcher $watcher) }}
{{- include "outrigger.grant" (list $ "functions" . $reach.functions $functions) }}
{{- end }}

{{- $lease := dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "resourceNames" (list $name) }}
{{- include "outrigger.grant" (list $ "watcher-lease" $home (list (merge (dict "verbs" (list "get")) $lease)) $watcher) }}
{{- include "outrigger.grant" (list $ "functions-lease" $home (list (merge (dict "verbs" (list "get" "create" "patch")) $lease)) $functions) }}

{{- $accountsIn := dict }}
{{- range .Values.tokenAccounts }}
{{- $account := splitList "/" . }}
{{- range ternary $served (initial $account) (eq (first $account) "*") }}
{{- $_ := set $accountsIn . (append (get $accountsIn . | default list) (last $account)) }}
{{- end }}
{{- end }}
{{- range $namespace, $accounts := $accountsIn }}
{{- $rule := dict "apiGroups" (list "") "resources" (list "serviceaccounts/token") "resourceNames" (uniq $accounts) "verbs" (list "create") }}
{{- include "outrigger.grant" (list $ "functions-tokens" $namespace (list $rule) $functions) }}
{{- end }}
