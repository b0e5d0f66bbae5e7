package main

func Example() {
	main()
	// Output:
	// managed cluster, patch Klusterlet klusterlet: {"spec":{"nodePlacement":{"tolerations":[{"key":"node-role.kubernetes.io/infra","operator":"Exists","effect":"NoSchedule"}],"nodeSelector":{"node-role.kubernetes.io/infra":""}}}}
	// hub, create: {"apiVersion":"addon.open-cluster-management.io/v1alpha1","kind":"AddOnDeploymentConfig","metadata":{"name":"tolerate-placement","namespace":"open-cluster-management-hub"},"spec":{"agentInstallNamespace":"","nodePlacement":{"nodeSelector":{"node-role.kubernetes.io/infra":""},"tolerations":[{"effect":"NoSchedule","key":"node-role.kubernetes.io/infra","operator":"Exists"}]}}}
	// hub, patch ClusterManagementAddOn cluster-proxy: {"spec":{"supportedConfigs":[{"defaultConfig":{"name":"tolerate-placement","namespace":"open-cluster-management-hub"},"group":"addon.open-cluster-management.io","resource":"addondeploymentconfigs"}]}}
	// warning: the Klusterlet patch replaces any tolerations that it has; give the current Klusterlet to keep them
	// warning: on ACM, the tolerations annotation replaces the default, node-role.kubernetes.io/infra:NoSchedule; give the ManagedCluster to keep it
	// warning: the klusterlet operator's own pod is placed separately, by its chart's nodeSelector and tolerations values
}
