// Cli is a tool that gains --toleration and --node-selector in two lines. With
// pflag or cobra the lines are the same, on cmd.Flags().
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

func main() {
	run(os.Args[1:])
}

func run(args []string) {
	var spec corev1.PodSpec
	flags := flag.NewFlagSet("cli", flag.ExitOnError)

	flags.Var(toleration.NewFlag(&spec.Tolerations, toleration.Auto), "toleration",
		"taints to tolerate, such as pool=batch:NoSchedule")
	flags.Var(nodeselector.NewFlag(&spec.NodeSelector), "node-selector",
		"labels that nodes must have, such as pool=batch")

	if err := flags.Parse(args); err != nil {
		log.Fatal(err)
	}

	fmt.Println("tolerations:", toleration.List(spec.Tolerations))
	fmt.Println("nodeSelector:", spec.NodeSelector)
}
