{{- $name := include "outrigger.name" . }}
{{- $home := .Release.Namespace }}
{{- $reach := include "outrigger.reach" . | fromJson }}
{{- $served := .Values.namespaces | default (list "") }}

{{- $watcher := list (dict "kind" "ServiceAccount" "name" (print $name "-watcher") "namespace" $home) }}
{{- $functions := list (dict "kind" "User" "name" (print $name "-functions") "apiGroup" "rbac.authorization.k8s.io") }}
{{- if .Values.functions.createServiceAccount }}
{{- $functions = append $functions (dict "kind" "ServiceAccount" "name" (print $name "-functions") "namespace" $home) }}
{{- end }}
{{- $host := include "outrigger.host" . }}
{{- if ne $host "lambda" }}
{{- /* One process does the work of both, and nothing from outside has any right. */}}
{{- $watcher = list (dict "kind" "ServiceAccount" "name" (print $name "-controller") "namespace" $home) }}
{{- $functions = $watcher }}
{{- end }}

{{- range $served }}
{{- include "outrigger.grant" (list $ "watcher" . $reach.watcher $watcher) }}
{{- include "outrigger.grant" (list $ "functions" . $reach.functions $functions) }}
{{- end }}

{{- $lease := dict "apiGroups" (list "coordination.k8s.io") "resources" (list "leases") "resourceNames" (list $name) }}
{{- include "outrigger.grant" (list $ "watcher-lease" $home (list (merge (dict "verbs" (list "get")) $lease)) $watcher) }}
{{- include "outrigger.grant" (list $ "functions-lease" $home (list (merge (dict "verbs" (list "get" "create" "patch")) $lease)) $functions) }}

{{- /* What the next host needs: settings, holds, the versions in use, and the key of the digests. */}}
{{- $keep := list "get" "create" "patch" }}
{{- $maps := list (print $name "-settings") }}
{{- range splitList "" "0123456789abcdef" }}
{{- $maps = append $maps (print $name "-state-" .) }}
{{- end }}
{{- $mirror := list (dict "apiGroups" (list "") "resources" (list "configmaps") "resourceNames" $maps "verbs" $keep) }}
{{- $mirror = append $mirror (dict "apiGroups" (list "") "resources" (list "secrets") "resourceNames" (list (print $name "-digest-key")) "verbs" $keep) }}
{{- if eq $host "standalone" }}
{{- $watched := list (print $name "-settings") (print $name "-requests") }}
{{- $mirror = append $mirror (dict "apiGroups" (list "") "resources" (list "configmaps") "resourceNames" $watched "verbs" (concat $keep (list "list" "watch"))) }}
{{- end }}
{{- include "outrigger.grant" (list $ "functions-mirror" $home $mirror $functions) }}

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
