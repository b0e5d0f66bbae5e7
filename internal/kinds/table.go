package kinds

// In a path, "*" is every item of a list, and "?" marks an optional part, which
// is edited if it is there and never created.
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

	custom("argoproj.io/v1alpha1", "Rollout", Pod("spec.template?.spec")),
	custom("argoproj.io/v1alpha1", "Workflow", workflow("spec")...),
	custom("argoproj.io/v1alpha1", "WorkflowTemplate", workflow("spec")...),
	custom("argoproj.io/v1alpha1", "ClusterWorkflowTemplate", workflow("spec")...),
	custom("argoproj.io/v1alpha1", "CronWorkflow", workflow("spec.workflowSpec")...),
	custom("serving.knative.dev/v1", "Service", Pod("spec.template.spec")),
	custom("apps.openshift.io/v1", "DeploymentConfig", Pod("spec.template.spec")),
	custom("keda.sh/v1alpha1", "ScaledJob", Pod("spec.jobTargetRef.template.spec")),
	custom("monitoring.coreos.com/v1", "Prometheus", Pod("spec")),
	custom("monitoring.coreos.com/v1", "Alertmanager", Pod("spec")),
	custom("monitoring.coreos.com/v1", "ThanosRuler", Pod("spec")),
	custom("tekton.dev/v1", "TaskRun", Pod("spec.podTemplate")),
	custom("tekton.dev/v1", "PipelineRun", Pod("spec.taskRunTemplate.podTemplate"), override("spec.taskRunSpecs.*.podTemplate")),
	custom("tekton.dev/v1beta1", "PipelineRun", Pod("spec.podTemplate"), override("spec.taskRunSpecs.*.taskPodTemplate")),
	custom("kafka.strimzi.io/v1", "Kafka",
		strimzi("spec.kafka?.template.pod"), strimzi("spec.zookeeper?.template.pod"),
		strimzi("spec.entityOperator?.template.pod"), strimzi("spec.cruiseControl?.template.pod"),
		strimzi("spec.kafkaExporter?.template.pod"), strimzi("spec.jmxTrans?.template.pod")),
	custom("kafka.strimzi.io/v1", "KafkaNodePool", strimzi("spec.template.pod")),
	custom("kafka.strimzi.io/v1", "KafkaConnect", strimzi("spec.template.pod"), strimzi("spec.template.buildPod?")),
	custom("kubevirt.io/v1", "VirtualMachine", Pod("spec.template.spec")),
	custom("kubevirt.io/v1", "VirtualMachineInstance", Pod("spec")),
	custom("postgresql.cnpg.io/v1", "Cluster", Site{Path: []string{"spec", "affinity"}, Selector: true, Affinity: []string{"nodeAffinity"}}),
	custom("postgresql.cnpg.io/v1", "Pooler", Pod("spec.template.spec")),
	custom("ray.io/v1", "RayCluster", ray("spec")...),
	custom("ray.io/v1", "RayJob", append(ray("spec.rayClusterSpec"), Pod("spec.submitterPodTemplate?.spec"))...),
	custom("ray.io/v1", "RayService", ray("spec.rayClusterConfig")...),
	custom("jobset.x-k8s.io/v1alpha2", "JobSet", Pod("spec.replicatedJobs.*.template.spec.template.spec")),
	custom("apps.kruise.io/v1alpha1", "CloneSet", Pod("spec.template.spec")),
	custom("apps.kruise.io/v1beta1", "StatefulSet", Pod("spec.template.spec")),
	custom("apps.kruise.io/v1alpha1", "DaemonSet", Pod("spec.template.spec")),
	custom("apps.kruise.io/v1alpha1", "BroadcastJob", Pod("spec.template.spec")),
}

var nodePlacement = Site{Path: []string{"spec", "nodePlacement"}, Selector: true}

func builtin(apiVersion, name, path string) Kind {
	return Kind{APIVersion: apiVersion, Name: name, Builtin: true, Sites: []Site{Pod(path)}}
}

func custom(apiVersion, name string, sites ...Site) Kind {
	return Kind{APIVersion: apiVersion, Name: name, Sites: sites}
}

func override(path string) Site {
	s := Pod(path)
	s.Overrides = true
	return s
}

func strimzi(path string) Site {
	s := Pod(path)
	s.Selector = false
	return s
}

func workflow(spec string) []Site {
	return []Site{Pod(spec), override(spec + ".templateDefaults?"), override(spec + ".templates.*")}
}

func ray(spec string) []Site {
	return []Site{Pod(spec + ".headGroupSpec?.template.spec"), Pod(spec + ".workerGroupSpecs.*.template.spec")}
}
