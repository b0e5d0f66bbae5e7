// Placer runs the example's webhook and controllers, as deploy/placer.yaml starts it.
package main

import (
	"log/slog"
	"os"
	"time"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"tolerate.example/tolerate/examples/placer"
)

func main() {
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))

	if err := run(); err != nil {
		slog.Error("The placer has stopped", "error", err)
		os.Exit(1)
	}
}

func run() error {
	settings := client.ObjectKey{Namespace: "placer", Name: "placer"}

	config, err := ctrl.GetConfig()
	if err != nil {
		return err
	}

	// The webhook listens on port 9443, with the certificate in /tmp/k8s-webhook-server/serving-certs.
	m, err := ctrl.NewManager(config, ctrl.Options{
		Cache:   placer.Cache(settings),
		Metrics: metrics.Options{BindAddress: "0"},
	})
	if err != nil {
		return err
	}

	ctx := ctrl.SetupSignalHandler()
	if err := placer.Setup(ctx, m, placer.Options{Settings: settings, Recheck: time.Minute}); err != nil {
		return err
	}

	return m.Start(ctx)
}
