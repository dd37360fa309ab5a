package main

import (
	"context"
	"errors"
	"fmt"
	"io"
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
or wss:// URL for a WebSocket. Give several, with commas between, to join
whichever answers first.`

// joiner holds what the commands that join a server have in common.
type joiner struct {
	join      facet.Join
	helloFile string
	limit     time.Duration // 0: none
}

// newJoiner adds the flags to a command whose first argument is the address.
func newJoiner(cmd *cobra.Command, limit time.Duration) *joiner {
	j := new(joiner)
	flags := cmd.Flags()
	flags.StringVar(&j.join.Fingerprint, "fingerprint", "", "trust the certificate with this `hash`, which the server prints")
	flags.StringVar(&j.join.Room, "room", "", "the `name` of the room to join")
	flags.StringVar(&j.join.Name, "name", "facet-"+cmd.Name(), "the player's `name`")
	flags.StringVar(&j.helloFile, "hello", "", "a `file` whose exact bytes go to the server's Accept, such as a ticket")
	flags.DurationVar(&j.limit, "time", limit, "stop after this long, such as 90s")
	cmd.Long += aboutAddress
	cmd.Args = arguments
	cmd.PreRunE = func(_ *cobra.Command, args []string) error { return j.prepare(args[0]) }
	return j
}

func (j *joiner) prepare(list string) (err error) {
	if j.limit < 0 {
		return errors.New("--time is negative")
	}
	for addr := range strings.SplitSeq(list, ",") {
		if _, _, err := resolve(addr); err != nil {
			return err
		}
	}
	j.join.Addr = list
	if j.helloFile != "" {
		j.join.Hello, err = readHello(j.helloFile)
	}
	return err
}

// resolve chooses the carrier by the form of the address, and gives a bare host its port.
func resolve(addr string) (transport.Dialer, string, error) {
	addr = strings.TrimSpace(addr)
	switch scheme, _, isURL := strings.Cut(addr, "://"); {
	case !isURL:
		host, port, err := net.SplitHostPort(addr)
		if err != nil {
			host, port = strings.Trim(addr, "[]"), strconv.Itoa(facet.DefaultPort)
		}
		if host == "" {
			return nil, "", fmt.Errorf("the address %q names no host", addr)
		}
		return quictransport.Dialer(quictransport.Config{}), net.JoinHostPort(host, port), nil
	case scheme == "https":
		return webtransport.Dialer(webtransport.Config{}), addr, nil
	case scheme == "ws", scheme == "wss":
		return wstransport.Dialer(wstransport.Config{}), addr, nil
	}
	return nil, "", fmt.Errorf("the address %q is not host[:port], or an https, ws or wss URL", addr)
}

func dial(ctx context.Context, addr, fingerprint string) (transport.Conn, error) {
	dialer, addr, err := resolve(addr)
	if err != nil {
		return nil, err
	}
	return dialer(ctx, addr, fingerprint)
}

// maxHello is the limit of facet.Join's Hello.
const maxHello = 16 << 10

// readHello reads the file of the --hello flag. It stops at maxHello, since the file may be huge, or a
// pipe with no end.
func readHello(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--hello: %w", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	switch hello, err := io.ReadAll(io.LimitReader(file, maxHello+1)); {
	case err != nil:
		return nil, fmt.Errorf("--hello: %w", err)
	case len(hello) > maxHello:
		return nil, fmt.Errorf("--hello: %s is over the limit of %d bytes", path, maxHello)
	default:
		return hello, nil
	}
}

func (j *joiner) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if j.limit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, j.limit)
}

// visitor is called after each buffer.
type visitor func(s *schemaless.Session, buf []byte, first bool) error

// stay joins a server with schemaless.Join, and calls visit for each buffer. It counts an end before any
// state has come as a failure.
func (j *joiner) stay(ctx context.Context, join facet.Join, visit visitor) (joined bool, err error) {
	err = schemaless.Join(ctx, transport.Failover(dial), join, func(s *schemaless.Session, buf []byte) error {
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
