# Admission policies that place pods as they are created.
#
# - A new Pod gets the tolerations. One that it has already stays where it is, and takes the seconds given here.
# - It gets the node selector only if it has not chosen its nodes. It has, if it has a nodeName, is a DaemonSet's
#   or a mirror pod, or selects or requires any label but the operating system and the architecture.
#   Nor does it get a node selector that contradicts its operating system or architecture.
# - A DaemonSet's template gets the tolerations when it is created or updated, and its pods keep their seconds.
#
# A live Pod is never touched: running pods change only when they are made again.
# Label selectors are matched against a Pod's own labels, and not against those of its Deployment.
---
# For Pods with the labels below in the namespace shop.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: "tolerate-placement.pods-86356994463a.shop"
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      resources:
      - pods
      operations:
      - CREATE
    namespaceSelector:
      matchLabels:
        "kubernetes.io/metadata.name": "shop"
    objectSelector:
      matchExpressions:
      - key: "a"
        operator: In
        values:
        - "on"
      - key: "b"
        operator: NotIn
        values:
        - "1"
      - key: "c"
        operator: Exists
      - key: "d"
        operator: DoesNotExist
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  variables:
  - name: daemon
    expression: |
      object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == "DaemonSet")
  - name: wanted
    expression: |
      [
        {"key": "y", "operator": "Equal", "value": "true", "effect": "NoSchedule"},
        {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": "30"}
      ]
  - name: current
    expression: |
      object.spec.?tolerations.orValue([])
  - name: numbers
    expression: |
      // Two tolerations are the same if they differ only in their seconds.
      variables.wanted.transformMapEntry(i, t, {
        [t.?key.orValue(""), t.?operator.orValue("Equal"), t.?value.orValue(""), t.?effect.orValue("")].join(" "): i})
  - name: same
    expression: |
      // For each current toleration, the number of the wanted one that is the same, or -1.
      variables.current.map(t, variables.numbers[?
        [t.?key.orValue(""), t.?operator.orValue("Equal"), t.?value.orValue(""), t.?effect.orValue("")].join(" ")].orValue(-1))
  - name: at
    expression: |
      // For each wanted toleration, where it first stands among the current ones, or -1.
      variables.wanted.transformList(i, t, variables.same.indexOf(i))
  - name: selector
    expression: |
      {
        "kubernetes.io/os": "linux",
        "pool": "010"
      }
  - name: platform
    expression: |
      ["kubernetes.io/os", "beta.kubernetes.io/os", "kubernetes.io/arch", "beta.kubernetes.io/arch"]
  - name: own
    expression: |
      object.spec.?nodeSelector.orValue({})
  - name: terms
    expression: |
      // The terms of its required node affinity. An empty one selects no node, and so says nothing.
      object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms
        .orValue([]).filter(t, has(t.matchExpressions) || has(t.matchFields))
  - name: chosen
    expression: |
      // Whether the pod has chosen its nodes.
      object.spec.?nodeName.orValue("") != "" ||
      variables.daemon ||
      "kubernetes.io/config.mirror" in object.metadata.?annotations.orValue({}) ||
      variables.own.exists(key, !(key in variables.platform)) ||
      variables.terms.exists(t, has(t.matchFields) || t.matchExpressions.exists(e, !(e.key in variables.platform)))
  - name: implied
    expression: |
      {
        "beta.kubernetes.io/os": "linux",
        "kubernetes.io/os": "linux"
      }
  - name: fits
    expression: |
      // Whether the pod allows the operating system and the architecture that the selector implies.
      variables.implied.all(key, value, variables.own[?key].orValue(value) == value) &&
      (!has(object.spec.os) ||
        variables.implied[?"kubernetes.io/os"].orValue(object.spec.os.name) == object.spec.os.name) &&
      (size(variables.terms) == 0 || variables.terms.exists(t, t.?matchExpressions.orValue([]).all(e,
        !(e.key in variables.implied) ||
        e.operator == "Exists" ||
        e.operator == "In" && variables.implied[e.key] in e.values ||
        e.operator == "NotIn" && !(variables.implied[e.key] in e.values))))
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |
        // Set the seconds of the tolerations that are there.
        variables.at.transformList(i, at,
          !variables.daemon && at >= 0 &&
            (has(variables.wanted[i].tolerationSeconds) || has(variables.current[at].tolerationSeconds)),
          has(variables.wanted[i].tolerationSeconds)
            ? JSONPatch{op: "add", path: "/spec/tolerations/" + string(at) + "/tolerationSeconds",
                value: double(variables.wanted[i].tolerationSeconds)}
            : JSONPatch{op: "remove", path: "/spec/tolerations/" + string(at) + "/tolerationSeconds"})
  - patchType: JSONPatch
    jsonPatch:
      expression: |
        // Append the others.
        (size(variables.current) == 0 ? [JSONPatch{op: "add", path: "/spec/tolerations", value: []}] : []) +
        variables.wanted.transformList(i, t, variables.at[i] < 0,
          JSONPatch{op: "add", path: "/spec/tolerations/-", value: Object.spec.tolerations{
            ?key: t.?key, ?operator: t.?operator, ?value: t.?value, ?effect: t.?effect,
            ?tolerationSeconds: t.?tolerationSeconds.optMap(s, double(s))}})
  - patchType: JSONPatch
    jsonPatch:
      expression: |
        // Add the node selector.
        variables.chosen || !variables.fits ? [] :
        (size(variables.own) == 0 ? [JSONPatch{op: "add", path: "/spec/nodeSelector", value: {}}] : []) +
        variables.selector.transformList(key, value,
          JSONPatch{op: "add", path: "/spec/nodeSelector/" + jsonpatch.escapeKey(key), value: value})
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: "tolerate-placement.pods-86356994463a.shop"
spec:
  policyName: "tolerate-placement.pods-86356994463a.shop"
---
# For DaemonSets with the labels below in the namespace shop.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicy
metadata:
  name: "tolerate-placement.daemonsets-86356994463a.shop"
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - "apps"
      apiVersions:
      - v1
      resources:
      - daemonsets
      operations:
      - CREATE
      - UPDATE
    namespaceSelector:
      matchLabels:
        "kubernetes.io/metadata.name": "shop"
  matchConditions:
  - name: labels
    expression: |
      // A label is looked for in the template, and then on the DaemonSet itself.
      object.spec.template.?metadata.?labels[?"a"].or(object.metadata.?labels[?"a"])
        .optMap(v, v in ["on"]).orValue(false) &&
      !object.spec.template.?metadata.?labels[?"b"].or(object.metadata.?labels[?"b"])
        .optMap(v, v in ["1"]).orValue(false) &&
      object.spec.template.?metadata.?labels[?"c"].or(object.metadata.?labels[?"c"]).hasValue() &&
      !object.spec.template.?metadata.?labels[?"d"].or(object.metadata.?labels[?"d"]).hasValue()
  failurePolicy: Ignore
  reinvocationPolicy: IfNeeded
  variables:
  - name: wanted
    expression: |
      [
        {"key": "y", "operator": "Equal", "value": "true", "effect": "NoSchedule"},
        {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": "30"}
      ]
  - name: current
    expression: |
      object.spec.template.spec.?tolerations.orValue([])
  - name: numbers
    expression: |
      // Two tolerations are the same if they differ only in their seconds.
      variables.wanted.transformMapEntry(i, t, {
        [t.?key.orValue(""), t.?operator.orValue("Equal"), t.?value.orValue(""), t.?effect.orValue("")].join(" "): i})
  - name: same
    expression: |
      // For each current toleration, the number of the wanted one that is the same, or -1.
      variables.current.map(t, variables.numbers[?
        [t.?key.orValue(""), t.?operator.orValue("Equal"), t.?value.orValue(""), t.?effect.orValue("")].join(" ")].orValue(-1))
  - name: at
    expression: |
      // For each wanted toleration, where it first stands among the current ones, or -1.
      variables.wanted.transformList(i, t, variables.same.indexOf(i))
  mutations:
  - patchType: JSONPatch
    jsonPatch:
      expression: |
        // Set the seconds of the tolerations that are there.
        variables.at.transformList(i, at,
          at >= 0 &&
            (has(variables.wanted[i].tolerationSeconds) || has(variables.current[at].tolerationSeconds)),
          has(variables.wanted[i].tolerationSeconds)
            ? JSONPatch{op: "add", path: "/spec/template/spec/tolerations/" + string(at) + "/tolerationSeconds",
                value: double(variables.wanted[i].tolerationSeconds)}
            : JSONPatch{op: "remove", path: "/spec/template/spec/tolerations/" + string(at) + "/tolerationSeconds"})
  - patchType: JSONPatch
    jsonPatch:
      expression: |
        // Append the others.
        (size(variables.current) == 0 ? [JSONPatch{op: "add", path: "/spec/template/spec/tolerations", value: []}] : []) +
        variables.wanted.transformList(i, t, variables.at[i] < 0,
          JSONPatch{op: "add", path: "/spec/template/spec/tolerations/-", value: Object.spec.template.spec.tolerations{
            ?key: t.?key, ?operator: t.?operator, ?value: t.?value, ?effect: t.?effect,
            ?tolerationSeconds: t.?tolerationSeconds.optMap(s, double(s))}})
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingAdmissionPolicyBinding
metadata:
  name: "tolerate-placement.daemonsets-86356994463a.shop"
spec:
  policyName: "tolerate-placement.daemonsets-86356994463a.shop"
