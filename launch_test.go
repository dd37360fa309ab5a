package facet_test

import (
	"bytes"
	"context"
	"flag"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

// launch starts a game with these flags, and returns what it printed.
func launch(t *testing.T, carrier transport.Carrier, args ...string) (*facet.Net, string, error) {
	fs, out := flag.NewFlagSet("game", flag.ContinueOnError), new(bytes.Buffer)
	flags := facet.Flags(fs)
	flags.Output = out
	require.NoError(t, fs.Parse(args))
	n, err := flags.Start(t.Context(), rules, facet.Config{}, carrier, plain)
	if err == nil {
		t.Cleanup(n.Close)
	}
	return n, out.String(), err
}

func TestFlagsChooseTheRole(t *testing.T) {
	inLab(t, func(l *lab) {
		var addr string
		carrier := transport.Carrier{Listen: func(a, _, _ string) (transport.Listener, error) {
			addr = a
			return l.listener(""), nil
		}}
		for _, c := range []struct {
			args string
			role facet.Role
			addr string
		}{{"", facet.Offline, ""}, {"--host", facet.Host, ":40000"}, {"--server --port 7", facet.Dedicated, ":7"}} {
			n, _, err := launch(l.T, carrier, strings.Fields(c.args)...)
			require.NoError(l, err)
			require.Equal(l, c.role, n.Role())
			require.Equal(l, c.addr, addr)
		}

		n, _, err := launch(l.T, carrier, "--host", "--max-clients", "2", "--name", "ann")
		require.NoError(l, err)
		l.Add(n, step)
		require.Equal(l, []string{"ann", "bob"}, l.join("bob").names())
		require.ErrorIs(l, l.try(facet.Join{}).gone, facet.Full)
	})
}

func TestConnectTakesHostNamesAndAddsThePort(t *testing.T) {
	for given, want := range map[string]string{
		"game.example": "game.example:40000", "game.example:7": "game.example:7", "::1": "[::1]:40000",
		"[::1]": "[::1]:40000", "wss://game.example/play": "wss://game.example/play",
	} {
		var got string
		_, _, err := launch(t, transport.Carrier{Dial: func(_ context.Context, addr, fingerprint string) (transport.Conn, error) {
			got = addr + " " + fingerprint
			return nil, io.EOF
		}}, "--connect", given, "--fingerprint", "abc")
		require.ErrorIs(t, err, io.EOF)
		require.Equal(t, want+" abc", got)
	}
}

func TestConnectTakesAListOfAddresses(t *testing.T) {
	down := transport.Carrier{Dial: func(context.Context, string, string) (transport.Conn, error) { return nil, io.EOF }}
	_, _, err := launch(t, down, "--connect", "a, b:7,::1")
	for _, addr := range []string{"a:40000", "b:7", "[::1]:40000"} {
		require.ErrorContains(t, err, addr+": EOF")
	}
	_, _, err = launch(t, down, "--connect", "a,")
	require.ErrorContains(t, err, "empty address")
}

func TestFlagsThatContradictEachOtherAreErrors(t *testing.T) {
	for args, text := range map[string]string{
		"--server --host": "choose one", "--host --connect x": "choose one", "--port 70000": "--port",
		"--max-clients -1": "--max-clients", "--cert c": "--key", "--server": "cannot listen",
		"--connect x": "cannot dial", "--fingerprint abc": "need --connect", "--room r": "need --connect",
		"--host --room r": "need --connect", "--bind ::1": "need --server", "--connect x --cert c --key k": "need --server",
	} {
		_, _, err := launch(t, transport.Carrier{}, strings.Fields(args)...)
		require.ErrorIs(t, err, facet.ErrMisuse)
		require.ErrorContains(t, err, text)
	}
}

// loopbackQUIC is the real carrier, bound to this machine alone.
func loopbackQUIC() transport.Carrier {
	carrier := quictransport.Carrier(quictransport.Config{})
	listen := carrier.Listen
	carrier.Listen = func(addr, cert, key string) (transport.Listener, error) { return listen("127.0.0.1"+addr, cert, key) }
	return carrier
}

func TestCertAndKeyKeepTheFingerprintAcrossRestarts(t *testing.T) {
	dir, fingerprint := t.TempDir(), ""
	for range 2 {
		srv, printed, err := launch(t, loopbackQUIC(), "--server", "--port", "0", "--cert", filepath.Join(dir, "c"), "--key", filepath.Join(dir, "k"))
		require.NoError(t, err)
		words := strings.Fields(printed)
		if fingerprint == "" {
			fingerprint = words[len(words)-1]
		}
		stop := runInBackground(t, srv)
		_, _, err = launch(t, loopbackQUIC(), "--connect", words[2], "--fingerprint", strings.Repeat("0", 64))
		require.ErrorIs(t, err, transport.ErrFingerprint)
		ann, _, err := launch(t, loopbackQUIC(), "--connect", words[2], "--fingerprint", fingerprint)
		require.NoError(t, err)
		require.Equal(t, facet.Client, ann.Role())
		ann.Close()
		stop()
	}
}
