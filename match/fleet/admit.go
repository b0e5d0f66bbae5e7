package fleet

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/admission"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// admitted is a template as the scheduler sees its pods.
type admitted struct {
	*placement
	// ignored are the tolerations that the cluster never matches.
	ignored toleration.List
	// selects is what admission has added to the selector.
	selects nodeselector.Labels
	refusal error
	// missingClass names its RuntimeClass, if the cluster lacks that.
	missingClass string
}

// admissionID is all that admission goes by. For a live Pod, which has been through it, that is the template alone.
type admissionID struct {
	template       *template
	demands        *demands
	namespace      string
	addsForDevices bool
}

// admit returns what the API server makes of a pod.
func (c *contents) admit(p *pod) *admitted {
	return c.admitWith(p, c.toleratesDevices)
}

// admitWith is admit with ExtendedResourceToleration on or off.
func (c *contents) admitWith(p *pod, addsForDevices bool) *admitted {
	id := admissionID{template: p.template}
	if !p.template.isLive {
		id = admissionID{
			template:       p.template,
			demands:        p.demands,
			namespace:      p.Namespace,
			addsForDevices: addsForDevices,
		}
	}
	if known := c.admissions[id]; known != nil {
		return known
	}

	own := p.template.own
	a := &admitted{ignored: own.Tolerations.Without(own.Tolerations.Effective(c.features))}

	sent := p.asSent()
	if !p.template.isLive {
		request := admission.Request{
			Placement:    sent,
			BestEffort:   p.demands.isBestEffort,
			RuntimeClass: c.classes[p.demands.runtimeClass],
		}
		if given := c.namespaces[p.Namespace]; given != nil {
			request.Namespace = given.Namespace
		}
		if addsForDevices {
			request.ExtendedResources = p.demands.devices
		}
		if request.RuntimeClass == nil {
			a.missingClass = p.demands.runtimeClass
		}

		sent, a.refusal = request.Admit()
		a.selects = request.AddedSelector()
	}

	a.placement = c.placementOf(sent)
	c.admissions[id] = a

	return a
}

// asSent returns a pod's placement as its controller sends it to the server.
func (p *pod) asSent() codec.Placement {
	sent := p.template.own
	if p.template.isDaemonSet {
		spec := &corev1.PodSpec{Tolerations: sent.Tolerations, HostNetwork: p.demands.hostNetwork}
		sent.Tolerations = match.WithDaemonSetDefaults(spec)
	}

	return sent
}

// deviceHint is for a taint that the plugin would have the pod tolerate.
const deviceHint = "the admission plugin ExtendedResourceToleration, if it is on (--extended-resource-toleration), " +
	"tolerates a taint that is named after a resource which the pod requests"

// isForDevice reports whether ExtendedResourceToleration would have a new pod tolerate a taint.
func (p *pod) isForDevice(taint corev1.Taint) bool {
	return !p.template.isLive && slices.ContainsFunc(p.demands.devices, func(name string) bool {
		return toleration.From(admission.ForExtendedResource(name)).Tolerates(taint)
	})
}

// showsDevicePlugin reports whether a live Pod has a toleration that ExtendedResourceToleration adds.
func (p *pod) showsDevicePlugin() bool {
	return slices.ContainsFunc(p.demands.devices, func(name string) bool {
		return p.template.own.Tolerations.Contains(toleration.From(admission.ForExtendedResource(name)))
	})
}
