package room

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

var (
	http      = corev1.ContainerPort{HostPort: 80}
	httpTaken = Obstacle{Cause: Ports, Reason: "its host port 80/TCP is taken"}
)

func TestPortsClash(t *testing.T) {
	at := func(address string) trait { return opens(corev1.ContainerPort{HostPort: 80, HostIP: address}) }
	inInit := func(policy *corev1.ContainerRestartPolicy) trait {
		return func(pod *corev1.Pod) {
			pod.Spec.InitContainers = []corev1.Container{{Ports: []corev1.ContainerPort{http}, RestartPolicy: policy}}
		}
	}
	inside := opens(corev1.ContainerPort{ContainerPort: 80})
	onHostNetwork := func(pod *corev1.Pod) {
		inside(pod)
		pod.Spec.HostNetwork = true
	}

	meeting := func(ours, theirs trait) scene {
		return scene{pods: one("web", ours), residents: []Resident{on(b1, app("proxy", theirs))}}
	}
	taken := refuses(httpTaken, b1)

	runObstacles(t, map[string]obstaclesCase{
		"the same port":  {scene: meeting(opens(http), opens(http)), want: taken},
		"another number": {scene: meeting(opens(http), opens(corev1.ContainerPort{HostPort: 81}))},
		"another protocol": {
			scene: meeting(opens(http), opens(corev1.ContainerPort{HostPort: 80, Protocol: "UDP"})),
		},
		"the same address":        {scene: meeting(at("192.0.2.1"), at("192.0.2.1")), want: taken},
		"another address":         {scene: meeting(at("192.0.2.1"), at("192.0.2.2"))},
		"ours is every address":   {scene: meeting(at("0.0.0.0"), at("192.0.2.1")), want: taken},
		"theirs is every address": {scene: meeting(at("192.0.2.1"), at("")), want: taken},
		"only inside the pods":    {scene: meeting(inside, inside)},
		"the host's network":      {scene: meeting(onHostNetwork, opens(http)), want: taken},
		"a sidecar": {
			scene: meeting(opens(http), inInit(pointer(corev1.ContainerRestartPolicyAlways))),
			want:  taken,
		},
		"an init container": {scene: meeting(opens(http), inInit(nil))},
		"one that is not restarted": {
			scene: meeting(opens(http), inInit(pointer(corev1.ContainerRestartPolicy("Never")))),
		},
		"every address, but for another port": {
			scene: meeting(
				at("192.0.2.1"),
				opens(corev1.ContainerPort{HostPort: 80, HostIP: "192.0.2.2"}, corev1.ContainerPort{HostPort: 81}),
			),
		},
		"the first that is taken is named": {
			scene: meeting(
				opens(http, corev1.ContainerPort{HostPort: 81}),
				opens(corev1.ContainerPort{HostPort: 81}, http),
			),
			want: taken,
		},
	})
}

func TestPortsInAShortfall(t *testing.T) {
	proxy := app("proxy", opens(http))
	beside := func(r Resident, replaces ...int) scene {
		return scene{pods: one("web", opens(http)), residents: []Resident{r}, replaces: replaces, tainted: allBut(b1)}
	}

	runShortfall(t, map[string]shortfallCase{
		"a node takes one":      {scene: scene{pods: replicas(7, "web", opens(http))}, want: short(2, httpTaken)},
		"its holder stays":      {scene: beside(on(b1, proxy)), want: short(1, httpTaken)},
		"its holder leaves":     {scene: beside(on(b1, proxy).as(Leaving))},
		"it is replaced":        {scene: beside(on(b1, proxy), 0)},
		"its holder is pending": {scene: beside(on(Nowhere, proxy))},
	})
}
