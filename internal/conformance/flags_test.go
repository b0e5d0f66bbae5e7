package conformance

import (
	"context"
	"errors"
	"flag"
	"io"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/caarlos0/env/v11"
	"github.com/go-viper/mapstructure/v2"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"github.com/stretchr/testify/require"
	"github.com/urfave/cli/v3"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

type settings struct {
	Toleration   toleration.Flag   `env:"TOLERATION"`
	NodeSelector nodeselector.Flag `env:"NODE_SELECTOR" mapstructure:"node-selector"`
}

// flagLibraries fill the settings as docs/flags.md says.
var flagLibraries = map[string]func(s *settings, args []string) error{
	"urfave": func(s *settings, args []string) error {
		command := &cli.Command{
			Flags: []cli.Flag{
				&cli.GenericFlag{Name: "toleration", Value: &s.Toleration, Sources: cli.EnvVars("TOLERATION")},
				&cli.GenericFlag{Name: "node-selector", Value: &s.NodeSelector, Sources: cli.EnvVars("NODE_SELECTOR")},
			},
			Action: func(context.Context, *cli.Command) error { return nil }, Writer: io.Discard, ErrWriter: io.Discard,
		}
		return command.Run(context.Background(), append([]string{"tool"}, args...))
	},
	"kong": func(s *settings, args []string) error {
		_, err := kong.Must(s).Parse(args)
		return err
	},
	"env and flag": func(s *settings, args []string) error {
		flags := flag.NewFlagSet("", flag.ContinueOnError)
		flags.SetOutput(io.Discard)
		flags.Var(&s.Toleration, "toleration", "")
		flags.Var(&s.NodeSelector, "node-selector", "")
		return errors.Join(env.Parse(s), flags.Parse(args))
	},
	"viper and pflag": func(s *settings, args []string) error {
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		flags.SetOutput(io.Discard)
		flags.Var(new(toleration.Flag), "toleration", "")
		flags.Var(new(nodeselector.Flag), "node-selector", "")
		v := viper.New()
		return errors.Join(
			flags.Parse(args),
			v.BindPFlags(flags),
			v.BindEnv("toleration", "TOLERATION"),
			v.BindEnv("node-selector", "NODE_SELECTOR"),
			v.Unmarshal(s, viper.DecodeHook(mapstructure.TextUnmarshallerHookFunc())),
		)
	},
}

func TestFlagLibraries(t *testing.T) {
	const arguments = "--toleration a,b:NoExecute:5 --toleration key=c,operator=Exists --node-selector x=1,y=2 --node-selector z=3"
	for library, fill := range flagLibraries {
		for name, c := range map[string]struct{ variable, args, want string }{
			"nothing":         {"", "", " "},
			"repeated":        {"", arguments, "a,b:NoExecute:5,c x=1,y=2,z=3"},
			"the environment": {"x=e,w=f", "", "x=e,w=f w=f,x=e"},
			"a flag wins":     {"x=e,w=f", arguments, "a,b:NoExecute:5,c x=1,y=2,z=3"},
			"a bad flag":      {"", "--toleration a:NoSchedul", "error"},
			"a bad variable":  {"a=b:NoSchedul", "", "error"},
		} {
			t.Run(library+"/"+name, func(t *testing.T) {
				if c.variable != "" {
					t.Setenv("TOLERATION", c.variable)
					t.Setenv("NODE_SELECTOR", c.variable)
				}
				var s settings
				err := fill(&s, strings.Fields(c.args))
				if c.want == "error" {
					require.ErrorContains(t, err, `did you mean "NoSchedule"`)
					return
				}
				require.NoError(t, err)
				require.Equal(t, c.want, s.Toleration.List().String()+" "+s.NodeSelector.Labels().String())
			})
		}
	}
}

func TestViperNeverDropsSeconds(t *testing.T) {
	v := viper.New()
	v.SetConfigType("yaml")
	require.NoError(
		t,
		v.ReadConfig(strings.NewReader("list: [{key: a, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]")),
	)
	var stored struct{ List toleration.List }
	require.NoError(t, v.Unmarshal(&stored))
	require.Equal(t, "a:NoExecute:5", stored.List.String())
	require.Error(t, v.Unmarshal(new(struct{ List []toleration.Toleration })))
	require.Error(
		t,
		v.Unmarshal(new(struct{ List toleration.Flag }), viper.DecodeHook(mapstructure.TextUnmarshallerHookFunc())),
	)
}
