package site

import (
	"slices"
	"sync"
)

// table is the one table of the kinds that place pods, and of what their operators do.
// It is built on first use, so that importing the library costs nothing.
//
// In a path, "*" is every item of a list, and "**" is every field of a map. A "?" marks an
// optional part, which is edited if it is there, and never created.
//
// For a name without an API version the first row wins, so Kubernetes' own kinds come first.
var table = sync.OnceValue(func() []Kind {
	return slices.Concat(builtinKinds(), customKinds())
})

func builtinKinds() []Kind {
	return []Kind{
		builtin("v1", "Pod", "spec"),
		builtin("v1", "PodTemplate", "template.spec"),
		builtin("v1", "ReplicationController", "spec.template.spec"),
		builtin("apps/v1", "ReplicaSet", "spec.template.spec"),
		builtin("apps/v1", "Deployment", "spec.template.spec"),
		builtin("apps/v1", "StatefulSet", "spec.template.spec"),
		builtin("apps/v1", "DaemonSet", "spec.template.spec").onEveryNode(),
		builtin("batch/v1", "Job", "spec.template.spec"),
		builtin("batch/v1", "CronJob", "spec.jobTemplate.spec.template.spec"),

		// A Service has no pods, but its name must not be taken for Knative's.
		{APIVersion: "v1", Name: "Service", Builtin: true},
	}
}

func customKinds() []Kind {
	nodePlacement := pod("spec.nodePlacement").without(NodeAffinity)
	strimziPod := strimzi("spec.template.pod")
	strimziBuildPod := strimzi("spec.template.buildPod?")

	return []Kind{
		custom("operator.open-cluster-management.io/v1", "Klusterlet", nodePlacement),
		custom("operator.open-cluster-management.io/v1", "ClusterManager", nodePlacement),
		custom("addon.open-cluster-management.io/v1alpha1", "AddOnDeploymentConfig", nodePlacement),
		custom("config.open-cluster-management.io/v1alpha1", "KlusterletConfig", nodePlacement),

		custom("argoproj.io/v1alpha1", "Rollout",
			pod("spec.template?.spec").ifAbsent("so place the workload that it refers to")),
		custom("argoproj.io/v1alpha1", "Workflow", workflow("spec")...),
		custom("argoproj.io/v1alpha1", "WorkflowTemplate", workflow("spec")...),
		custom("argoproj.io/v1alpha1", "ClusterWorkflowTemplate", workflow("spec")...),
		custom("argoproj.io/v1alpha1", "CronWorkflow", workflow("spec.workflowSpec")...),

		custom("serving.knative.dev/v1", "Service", pod("spec.template.spec")),
		custom("serving.knative.dev/v1", "Configuration", pod("spec.template.spec")),
		custom("apps.openshift.io/v1", "DeploymentConfig", pod("spec.template.spec")),
		custom("keda.sh/v1alpha1", "ScaledJob", pod("spec.jobTargetRef.template.spec")),

		custom("monitoring.coreos.com/v1", "Prometheus", pod("spec")),
		custom("monitoring.coreos.com/v1alpha1", "PrometheusAgent", pod("spec")),
		custom("monitoring.coreos.com/v1", "Alertmanager", pod("spec")),
		custom("monitoring.coreos.com/v1", "ThanosRuler", pod("spec")),

		custom("tekton.dev/v1", "TaskRun", pod("spec.podTemplate")),
		custom("tekton.dev/v1", "PipelineRun",
			pod("spec.taskRunTemplate.podTemplate"),
			pod("spec.taskRunSpecs.*.podTemplate").inherits("spec.taskRunTemplate.podTemplate")),
		custom("tekton.dev/v1beta1", "PipelineRun",
			pod("spec.podTemplate"),
			pod("spec.taskRunSpecs.*.taskPodTemplate").inherits("spec.podTemplate")),

		custom("kafka.strimzi.io/v1", "Kafka",
			strimzi("spec.kafka?.template.pod"),
			strimzi("spec.zookeeper?.template.pod"),
			strimzi("spec.entityOperator?.template.pod"),
			strimzi("spec.cruiseControl?.template.pod"),
			strimzi("spec.kafkaExporter?.template.pod"),
			strimzi("spec.jmxTrans?.template.pod")),
		custom("kafka.strimzi.io/v1", "KafkaNodePool", strimzi("spec.template.pod?").
			ifAbsent("so it uses its Kafka's, which a new one would hide; place the Kafka instead")),
		custom("kafka.strimzi.io/v1", "KafkaConnect", strimziPod, strimziBuildPod),
		custom("kafka.strimzi.io/v1", "KafkaMirrorMaker2", strimziPod, strimziBuildPod),
		custom("kafka.strimzi.io/v1", "KafkaBridge", strimziPod),

		custom("kubevirt.io/v1", "VirtualMachine", pod("spec.template.spec")),
		custom("kubevirt.io/v1", "VirtualMachineInstance", pod("spec")),
		custom("kubevirt.io/v1", "VirtualMachineInstanceReplicaSet", pod("spec.template.spec")),
		custom("pool.kubevirt.io/v1beta1", "VirtualMachinePool", pod("spec.virtualMachineTemplate.spec.template.spec")),

		custom("postgresql.cnpg.io/v1", "Cluster", pod("spec.affinity").bareAffinity()),
		custom("postgresql.cnpg.io/v1", "Pooler", pod("spec.template.spec?").
			ifAbsent("which is invalid without containers; write it as {containers: []} first")),

		custom("ray.io/v1", "RayCluster", rayCluster("spec")...),
		custom("ray.io/v1", "RayJob", rayJob("spec")...),
		custom("ray.io/v1", "RayCronJob", rayJob("spec.jobTemplate")...),
		custom("ray.io/v1", "RayService", rayCluster("spec.rayClusterConfig")...),

		custom("jobset.x-k8s.io/v1alpha2", "JobSet", pod("spec.replicatedJobs.*.template.spec.template.spec")),

		custom("apps.kruise.io/v1alpha1", "CloneSet", pod("spec.template.spec")),
		custom("apps.kruise.io/v1beta1", "StatefulSet", pod("spec.template.spec")),
		custom("apps.kruise.io/v1alpha1", "DaemonSet", pod("spec.template.spec")).onEveryNode(),
		custom("apps.kruise.io/v1alpha1", "BroadcastJob", pod("spec.template.spec")).onEveryNode(),
		custom("apps.kruise.io/v1alpha1", "AdvancedCronJob",
			pod("spec.template.jobTemplate?.spec.template.spec"),
			pod("spec.template.broadcastJobTemplate?.spec.template.spec")),

		custom("sparkoperator.k8s.io/v1beta2", "SparkApplication", sparkRoles("spec.driver", "spec.executor")...).
			shares(pod("spec?").without(Tolerations).without(NodeAffinity)),
		custom("ceph.rook.io/v1", "CephCluster", cephCluster()...),
		custom("elasticsearch.k8s.elastic.co/v1", "Elasticsearch",
			pod("spec.nodeSets.*.podTemplate.spec").beware(ReplacesSpread)),
	}
}

// strimzi returns a pod template of Strimzi's, which has no nodeSelector.
func strimzi(path string) Site {
	return pod(path).without(NodeSelector)
}

// workflow returns the sites of an Argo Workflow's spec. A field of a template replaces that of
// the defaults, and that in turn replaces the Workflow's.
func workflow(spec string) []Site {
	defaults := spec + ".templateDefaults?"
	template := spec + ".templates.*"

	return []Site{
		pod(spec).beware(MergedByKey),
		pod(defaults).inherits(spec).givesDefaults(),
		pod(template).inherits(defaults, spec),
		pod(template+".dag.tasks.*.inline?").inherits(defaults, template, spec),
		pod(template+".steps.*.*.inline?").inherits(defaults, template, spec),
	}
}

func rayCluster(spec string) []Site {
	return []Site{
		pod(spec + ".headGroupSpec?.template.spec"),
		pod(spec + ".workerGroupSpecs.*.template.spec"),
	}
}

func rayJob(spec string) []Site {
	submitter := pod(spec + ".submitterPodTemplate?.spec").
		ifAbsent("so a pod that submits the job is not placed; write one, with its container, if that matters")

	return append(rayCluster(spec+".rayClusterSpec"), submitter)
}

// sparkRoles returns the sites of a SparkApplication. The operator's webhook puts a role's
// fields on top of its pod template, if it has one.
func sparkRoles(roles ...string) []Site {
	var sites []Site
	for _, role := range roles {
		template := role + ".template?.spec"
		sites = append(sites,
			pod(template),
			pod(role).inherits(template).adds(Tolerations, NodeSelector).beware(OneSelectorOnly))
	}

	return sites
}

// cephCluster returns the sites of a Rook cluster. A daemon's tolerations add to those of "all", and
// its node affinity replaces that of "all". The arbiter takes nothing from "all". The OSDs, and the
// jobs that prepare them, add their node affinity too, unless a switch cuts them off from "all".
func cephCluster() []Site {
	const (
		all       = "spec.placement.all"
		deviceSet = "spec.storage.storageClassDeviceSets.*"
	)

	placement := func(path string) Site {
		return pod(path).without(NodeSelector).bareAffinity()
	}
	daemon := func(path string) Site {
		return placement(path).inherits(all).adds(Tolerations)
	}
	osd := func(path string) Site {
		return daemon(path).adds(Tolerations, NodeAffinity).unless("spec.storage.onlyApplyOSDPlacement")
	}

	return []Site{
		placement(all).beware(SkippedByOSDs),
		placement("spec.placement.arbiter?"),
		daemon("spec.placement.**"),
		osd("spec.placement.osd?"),
		osd("spec.placement.prepareosd?"),
		osd(deviceSet + ".placement?"),
		osd(deviceSet + ".preparePlacement?").overrides(),
	}
}
