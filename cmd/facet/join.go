package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/facet/facet"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/schemaless"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/webtransport"
	"github.com/facet/facet/wstransport"
)

const aboutAddress = `

ADDRESS is host[:port] for QUIC, an https:// URL for WebTransport, or a ws://
or wss:// URL for a WebSocket.`

// joiner holds what the commands that join a server have in common.
type joiner struct {
	join      facet.Join
	helloFile string
	limit     time.Duration // 0: none
	dial      transport.Dialer
}

// newJoiner adds the flags to a command whose first argument is the address.
func newJoiner(cmd *cobra.Command, limit time.Duration) *joiner {
	j, flags := new(joiner), cmd.Flags()
	flags.StringVar(&j.join.Fingerprint, "fingerprint", "", "trust the certificate with this `hash`, which the server prints")
	flags.StringVar(&j.join.Room, "room", "", "the `name` of the room to join")
	flags.StringVar(&j.join.Name, "name", "facet-"+cmd.Name(), "the player's `name`")
	flags.StringVar(&j.helloFile, "hello", "", "a `file` with the hello value for the server's Accept, such as a ticket")
	flags.DurationVar(&j.limit, "time", limit, "stop after this long, such as 90s")
	cmd.Long += aboutAddress
	cmd.Args = arguments
	cmd.PreRunE = func(_ *cobra.Command, args []string) error { return j.prepare(args[0]) }
	return j
}

func (j *joiner) prepare(address string) (err error) {
	switch scheme, _, isURL := strings.Cut(address, "://"); {
	case j.limit < 0:
		return errors.New("--time is negative")
	case !isURL:
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host, port = strings.Trim(address, "[]"), strconv.Itoa(facet.DefaultPort)
		}
		if host == "" {
			return fmt.Errorf("the address %q names no host", address)
		}
		address, j.dial = net.JoinHostPort(host, port), quictransport.Dialer(quictransport.Config{})
	case scheme == "https":
		j.dial = webtransport.Dialer(webtransport.Config{})
	case scheme == "ws", scheme == "wss":
		j.dial = wstransport.Dialer(wstransport.Config{})
	default:
		return fmt.Errorf("the address %q is not host[:port], or an https, ws or wss URL", address)
	}
	if j.join.Addr = address; j.helloFile != "" {
		j.join.Hello, err = os.ReadFile(j.helloFile)
	}
	return err
}

func (j *joiner) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if j.limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, j.limit)
}

// visitor is called after each buffer.
type visitor func(s *schemaless.Session, buf []byte, first bool) error

// stay is schemaless.Join, for which ending before any state has come is a failure.
func (j *joiner) stay(ctx context.Context, join facet.Join, visit visitor) (joined bool, err error) {
	err = schemaless.Join(ctx, j.dial, join, func(s *schemaless.Session, buf []byte) error {
		first := !joined
		joined = true
		return visit(s, buf, first)
	})
	switch {
	case joined:
	case err == nil:
		err = fmt.Errorf("stopped before %s had answered", join.Addr)
	case errors.Is(err, facet.Mismatch):
		err = fmt.Errorf("%w (a server admits tools only with Config.AllowTools)", err)
	}
	return joined, err
}

// follow stays until the time is up or the server shuts down, which is the game's proper end.
func (j *joiner) follow(ctx context.Context, visit visitor) error {
	ctx, cancel := j.limited(ctx)
	defer cancel()
	joined, err := j.stay(ctx, j.join, visit)
	if joined && errors.Is(err, facet.Shutdown) {
		return nil
	}
	return err
}
