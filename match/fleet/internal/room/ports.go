package room

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// hostPort is a port that a pod opens on its node.
type hostPort struct {
	portNumber
	address string
}

type portNumber struct {
	protocol corev1.Protocol
	number   int32
}

const everyAddress = "0.0.0.0"

func (p hostPort) String() string {
	return fmt.Sprintf("%d/%s", p.number, p.protocol)
}

func (p hostPort) clashesWith(other hostPort) bool {
	if p.portNumber != other.portNumber {
		return false
	}

	return p.address == other.address || p.address == everyAddress || other.address == everyAddress
}

// hostPortsOf leaves out the init containers that end before the pod runs.
func hostPortsOf(spec *corev1.PodSpec) []hostPort {
	sidecars := slices.DeleteFunc(slices.Clone(spec.InitContainers), func(c corev1.Container) bool {
		return c.RestartPolicy == nil || *c.RestartPolicy != corev1.ContainerRestartPolicyAlways
	})

	var ports []hostPort
	for _, container := range slices.Concat(spec.Containers, sidecars) {
		for _, port := range container.Ports {
			number := port.HostPort
			if spec.HostNetwork {
				number = port.ContainerPort // the API server fills this in for a Pod, but not for a template
			}

			if number > 0 {
				ports = append(ports, hostPort{
					portNumber: portNumber{protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP), number: number},
					address:    cmp.Or(port.HostIP, everyAddress),
				})
			}
		}
	}

	return ports
}

// usersOf returns the residents that have a port open on some address.
func (s *Snapshot) usersOf(port portNumber) []int {
	if s.portUsers == nil {
		s.portUsers = map[portNumber][]int{}
		for i, r := range s.residents {
			for _, theirs := range r.ports {
				s.portUsers[theirs.portNumber] = append(s.portUsers[theirs.portNumber], i)
			}
		}
	}

	return s.portUsers[port]
}

// takenPorts returns the nodes on which one of the pod's ports is taken, with that port.
func (f *filter) takenPorts() map[int]hostPort {
	taken := map[int]hostPort{}
	for _, port := range slices.Backward(f.pod.ports) {
		for _, i := range f.usersOf(port.portNumber) {
			r := f.residents[i]
			if f.replaced[i] || r.Node == Nowhere || !f.isInTheWay(r.Node, r.Priority, r.Presence) {
				continue
			}

			if slices.ContainsFunc(r.ports, port.clashesWith) {
				taken[r.Node] = port
			}
		}
	}

	return taken
}
