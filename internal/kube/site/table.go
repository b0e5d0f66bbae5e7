package site

import (
	"slices"
	"strings"
)

// In a path, "*" is every item of a list, "**" is every field of a map, and "?"
// marks an optional part, which is edited if it is there and never created.
var table = []Kind{
	builtin("v1", "Pod", "spec"),
	builtin("v1", "PodTemplate", "template.spec"),
	builtin("v1", "ReplicationController", "spec.template.spec"),
	builtin("apps/v1", "ReplicaSet", "spec.template.spec"),
	builtin("apps/v1", "Deployment", "spec.template.spec"),
	builtin("apps/v1", "StatefulSet", "spec.template.spec"),
	builtin("apps/v1", "DaemonSet", "spec.template.spec"),
	builtin("batch/v1", "Job", "spec.template.spec"),
	builtin("batch/v1", "CronJob", "spec.jobTemplate.spec.template.spec"),
	// It has no pods, but its name must not be taken for Knative's.
	{APIVersion: "v1", Name: "Service", Builtin: true},

	custom("operator.open-cluster-management.io/v1", "Klusterlet", nodePlacement),
	custom("operator.open-cluster-management.io/v1", "ClusterManager", nodePlacement),
	custom("addon.open-cluster-management.io/v1alpha1", "AddOnDeploymentConfig", nodePlacement),
	custom("config.open-cluster-management.io/v1alpha1", "KlusterletConfig", nodePlacement),

	custom("argoproj.io/v1alpha1", "Rollout", pod("spec.template?.spec").ifAbsent("so place the workload that it refers to")),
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
	custom("tekton.dev/v1", "PipelineRun", pipelineRun("spec.taskRunTemplate.podTemplate", "spec.taskRunSpecs.*.podTemplate")...),
	custom("tekton.dev/v1beta1", "PipelineRun", pipelineRun("spec.podTemplate", "spec.taskRunSpecs.*.taskPodTemplate")...),
	custom("kafka.strimzi.io/v1", "Kafka",
		strimzi("spec.kafka?.template.pod"), strimzi("spec.zookeeper?.template.pod"),
		strimzi("spec.entityOperator?.template.pod"), strimzi("spec.cruiseControl?.template.pod"),
		strimzi("spec.kafkaExporter?.template.pod"), strimzi("spec.jmxTrans?.template.pod")),
	custom("kafka.strimzi.io/v1", "KafkaNodePool",
		strimzi("spec.template.pod?").ifAbsent("so it takes the whole of its Kafka's, which a new one would hide; place the Kafka")),
	custom("kafka.strimzi.io/v1", "KafkaConnect", strimzi("spec.template.pod"), strimzi("spec.template.buildPod?")),
	custom("kafka.strimzi.io/v1", "KafkaMirrorMaker2", strimzi("spec.template.pod"), strimzi("spec.template.buildPod?")),
	custom("kafka.strimzi.io/v1", "KafkaBridge", strimzi("spec.template.pod")),
	custom("kubevirt.io/v1", "VirtualMachine", pod("spec.template.spec")),
	custom("kubevirt.io/v1", "VirtualMachineInstance", pod("spec")),
	custom("kubevirt.io/v1", "VirtualMachineInstanceReplicaSet", pod("spec.template.spec")),
	custom("pool.kubevirt.io/v1beta1", "VirtualMachinePool", pod("spec.virtualMachineTemplate.spec.template.spec")),
	custom("postgresql.cnpg.io/v1", "Cluster", pod("spec.affinity").bareAffinity()),
	custom("postgresql.cnpg.io/v1", "Pooler",
		pod("spec.template.spec?").ifAbsent("which is invalid without containers; write it as {containers: []} first")),
	custom("ray.io/v1", "RayCluster", ray("spec")...),
	custom("ray.io/v1", "RayJob", rayJob("spec")...),
	custom("ray.io/v1", "RayCronJob", rayJob("spec.jobTemplate")...),
	custom("ray.io/v1", "RayService", ray("spec.rayClusterConfig")...),
	custom("jobset.x-k8s.io/v1alpha2", "JobSet", pod("spec.replicatedJobs.*.template.spec.template.spec")),
	custom("apps.kruise.io/v1alpha1", "CloneSet", pod("spec.template.spec")),
	custom("apps.kruise.io/v1beta1", "StatefulSet", pod("spec.template.spec")),
	custom("apps.kruise.io/v1alpha1", "DaemonSet", pod("spec.template.spec")),
	custom("apps.kruise.io/v1alpha1", "BroadcastJob", pod("spec.template.spec")),
	custom("apps.kruise.io/v1alpha1", "AdvancedCronJob",
		pod("spec.template.jobTemplate?.spec.template.spec"), pod("spec.template.broadcastJobTemplate?.spec.template.spec")),
	custom("sparkoperator.k8s.io/v1beta2", "SparkApplication", slices.Concat(spark("spec.driver"), spark("spec.executor"))...),
	custom("ceph.rook.io/v1", "CephCluster",
		rook("spec.placement.all"), rook("spec.placement.arbiter?"), rookDaemon("spec.placement.**"),
		rookDaemon("spec.storage.storageClassDeviceSets.*.placement?"), rookDaemon("spec.storage.storageClassDeviceSets.*.preparePlacement?")),
	custom("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", pod("spec.nodeSets.*.podTemplate.spec")),
}

var nodePlacement = pod("spec.nodePlacement").without(NodeAffinity)

func builtin(apiVersion, name, path string) Kind {
	return Kind{APIVersion: apiVersion, Name: name, Builtin: true, Sites: []Site{pod(path)}}
}

func custom(apiVersion, name string, sites ...Site) Kind {
	return Kind{APIVersion: apiVersion, Name: name, Sites: sites}
}

func strimzi(path string) Site { return pod(path).without(NodeSelector) }

// spark's webhook puts a role's fields on top of its pod template, if it has one.
func spark(role string) []Site {
	template := role + ".template?.spec"
	return []Site{pod(template), pod(role).inherits(template).adds(Tolerations, NodeSelector)}
}

func rook(path string) Site { return pod(path).without(NodeSelector).bareAffinity() }

func rookDaemon(path string) Site { return rook(path).inherits("spec.placement.all").adds(Tolerations) }

func pipelineRun(outer, task string) []Site {
	return []Site{pod(outer), pod(task).inherits(outer)}
}

func workflow(spec string) []Site {
	defaults := spec + ".templateDefaults?"
	template := spec + ".templates.*"
	return []Site{
		pod(spec),
		pod(defaults).inherits(spec).givesDefaults(),
		pod(template).inherits(defaults, spec),
		pod(template+".dag.tasks.*.inline?").inherits(defaults, template, spec),
		pod(template+".steps.*.*.inline?").inherits(defaults, template, spec),
	}
}

func rayJob(spec string) []Site {
	submitter := pod(spec + ".submitterPodTemplate?.spec").ifAbsent("so a pod that submits the job is not placed; write one, with its container, if that matters")
	return append(ray(spec+".rayClusterSpec"), submitter)
}

func ray(spec string) []Site {
	return []Site{pod(spec + ".headGroupSpec?.template.spec"), pod(spec + ".workerGroupSpecs.*.template.spec")}
}

// pod returns a site with the fields of a pod spec.
func pod(dotted string) Site {
	s := At(tablePath(dotted))
	if i := strings.LastIndexByte(dotted, '?'); i >= 0 {
		s.Required = max(s.Required, strings.Count(dotted[:i], ".")+1)
	}
	return s
}

func tablePath(dotted string) (p Path) {
	for name := range strings.SplitSeq(strings.ReplaceAll(dotted, "?", ""), ".") {
		switch name {
		case "*":
			p = append(p, Step{Kind: EveryItem})
		case "**":
			p = append(p, Step{Kind: Every})
		default:
			p = append(p, Step{Key, name})
		}
	}
	return p
}

func (s Site) without(f Field) Site {
	delete(s.Fields, f)
	return s
}

// bareAffinity is for a site whose nodeAffinity has no "affinity" around it.
func (s Site) bareAffinity() Site {
	s.Fields[NodeAffinity] = []string{"nodeAffinity"}
	return s
}

func (s Site) inherits(outer ...string) Site {
	for _, dotted := range outer {
		s.Outer = append(s.Outer, tablePath(dotted))
	}
	return s
}

func (s Site) adds(fields ...Field) Site {
	s.Adds = fields
	return s
}

func (s Site) givesDefaults() Site {
	s.Defaults = true
	return s
}

func (s Site) ifAbsent(consequence string) Site {
	s.IfAbsent = consequence
	return s
}
