// Facet-gateway ends players' connections for any Facet game, and joins them to rooms over NATS.
//
// Run facet-gateway --help for its flags.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var o options
	cmd := &cobra.Command{
		Use:   "facet-gateway",
		Short: "End players' connections, and join them to rooms over NATS",
		Long: `Facet-gateway ends players' connections for any Facet game, and joins them to
rooms over NATS. QUIC and WebTransport share --port, and --web adds WebSockets.

With no NATS URL it runs NATS itself, on loopback, and prints the URL for room
servers. SIGTERM closes it, and its players resume through another gateway.`,
		Example: `  facet-gateway --web 127.0.0.1:8080
  ` + urlVariable + `=tls://nats.example.com facet-gateway --nats-creds gateway.creds \
      --cert cert.pem --key key.pem`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // they are not repeated, since one may be the URL
				return misuse(errors.New("it takes flags and no arguments"))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.complete(); err != nil {
				return misuse(err)
			}
			return serve(cmd.Context(), &o, log.New(stdout, "", 0), log.New(stderr, "", log.LstdFlags))
		},
	}
	o.addFlags(cmd)
	cmd.CompletionOptions.DisableDefaultCmd = true
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		text, _, _ := strings.Cut(err.Error(), " in -") // the rest would repeat the URL in -nats=URL
		return misuse(errors.New(text))
	})
	cmd.SetArgs(args)
	cmd.SetOut(stdout)
	cmd.SetErr(stderr)
	if err := cmd.ExecuteContext(ctx); err != nil {
		_, _ = fmt.Fprintln(stderr, "facet-gateway:", flagNames.Replace(err.Error())) // there is nowhere else to say it
		return 1
	}
	return 0
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func misuse(err error) error { return fmt.Errorf("%w; see facet-gateway --help", err) }
