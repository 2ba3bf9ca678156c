# Merge this into Argo CD's ConfigMap. Only this key takes a wildcard.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
data:
  resource.customizations: |
    outrigger.dev/*:
      health.lua: |
        local status = obj.status or {}
        for _, ready in ipairs(status.conditions or {}) do
          if ready.type == "Ready" then
            local health = "Progressing"
            if ready.reason == "Suspended" then
              health = "Suspended"
            elseif ready.observedGeneration == obj.metadata.generation then
              health = ({ True = "Healthy", False = "Degraded" })[ready.status] or health
            end
            return { status = health, message = ready.message }
          end
        end
        return { status = "Progressing", message = "Waiting for the first reconcile." }
