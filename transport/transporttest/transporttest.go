// Package transporttest checks that a carrier keeps the promises of
// [transport.Conn] and [transport.Listener].
package transporttest

import (
	"context"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

// patience is how long one check may take, on whichever clock it runs.
const patience = 2 * time.Minute

// Config describes the carrier under test.
type Config struct {
	// Listen starts a listener, and returns it with a Dialer, which is given the
	// listener's Addr and no fingerprint. Both ends must use the given limits. The
	// suite closes the listener and every connection; anything else belongs in
	// t.Cleanup.
	Listen func(t *testing.T, limits transport.Limits) (transport.Listener, transport.Dialer)

	// Virtual runs each check under testing/synctest, which also finds leaked
	// goroutines, and adds the checks that need time to pass. The carrier must
	// then use no real socket.
	Virtual bool

	// Lossy says that datagrams may be lost, repeated or reordered even on an idle
	// connection.
	Lossy bool
}

// Run runs every check as a subtest of t.
func Run(t *testing.T, c Config) {
	t.Helper()
	checks := []struct {
		name      string
		run       func(*fixture)
		needsTime bool
	}{
		{"DiallerSendsFirst", diallerSendsFirst, false},
		{"ListenerSendsFirst", listenerSendsFirst, false},
		{"MessagesArriveWholeAndInOrder", messagesArriveWholeAndInOrder, false},
		{"ConcurrentSendersKeepTheirOrder", concurrentSendersKeepTheirOrder, false},
		{"DatagramsArriveWhole", datagramsArriveWhole, false},
		{"EndedContextLosesNothing", endedContextLosesNothing, false},
		{"DefaultLimits", defaultLimits, false},
		{"TooLargeIsRefused", tooLargeIsRefused, false},
		{"FullBacklogLosesNothing", fullBacklogLosesNothing, false},
		{"StalledPeerIsBounded", stalledPeerIsBounded, true},
		{"OldestDatagramsAreShed", oldestDatagramsAreShed, true},
		{"QuietConnectionStaysOpen", quietConnectionStaysOpen, true},
		{"CloseFlushes", closeFlushes, false},
		{"CloseWaitsForNoReceive", closeWaitsForNoReceive, true},
		{"CloseWakesEveryReceiver", closeWakesEveryReceiver, false},
		{"CloseCutsALongReason", closeCutsALongReason, false},
		{"CloseGivesUpOnAStalledPeer", closeGivesUpOnAStalledPeer, true},
		{"BothEndsClose", bothEndsClose, false},
		{"CloseBeforeAccept", closeBeforeAccept, false},
		{"ConnectionsAreSeparate", connectionsAreSeparate, false},
		{"ListenerClose", listenerClose, false},
	}
	for _, check := range checks {
		t.Run(check.name, func(t *testing.T) {
			run := func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				check.run(&fixture{T: t, Config: c, ctx: ctx})
			}
			switch {
			case c.Virtual:
				synctest.Test(t, run)
			case check.needsTime:
				t.Skip("needs virtual time")
			default:
				run(t)
			}
		})
	}
}

// A fixture is one check's listener and connections.
type fixture struct {
	*testing.T
	Config
	ctx      context.Context
	listener transport.Listener
	dialer   transport.Dialer
}

func (f *fixture) listen(limits transport.Limits) {
	f.listener, f.dialer = f.Listen(f.T, limits)
	f.Cleanup(func() { require.NoError(f, f.listener.Close()) })
}

func (f *fixture) dial() transport.Conn {
	return f.open(f.dialer(f.ctx, f.listener.Addr().String(), ""))
}

func (f *fixture) accept() transport.Conn { return f.open(f.listener.Accept(f.ctx)) }

func (f *fixture) open(c transport.Conn, err error) transport.Conn {
	f.Helper()
	require.NoError(f, err)
	f.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		require.NoError(f, c.Close(0, "end of test"))
		require.NoError(f, transport.Linger(ctx, c))
	})
	return c
}

func (f *fixture) pair(limits transport.Limits) (server, client transport.Conn) {
	f.listen(limits)
	client = f.dial()
	return f.accept(), client
}

// settle lets all that can happen without the application happen.
func (f *fixture) settle() {
	if f.Virtual {
		time.Sleep(time.Second)
	}
}

func (f *fixture) receive(c transport.Conn) transport.Message {
	f.Helper()
	m, err := c.Receive(f.ctx)
	require.NoError(f, err)
	return m
}

// expect requires that c's next message is reliable and equals want.
func (f *fixture) expect(c transport.Conn, want []byte) {
	f.Helper()
	m := f.receive(c)
	require.False(f, m.Datagram)
	require.Equal(f, len(want), len(m.Data), "length of the message")
	if string(want) != string(m.Data) { // too long to print
		f.Fatalf("a message of %d bytes changed on its way", len(want))
	}
}

// relay requires that a message gets from one end to the other.
func (f *fixture) relay(from, to transport.Conn, text string) {
	f.Helper()
	require.NoError(f, from.Send([]byte(text)))
	f.expect(to, []byte(text))
}

// expectClosed requires that c has nothing left to receive, and that every call
// reports want.
func (f *fixture) expectClosed(c transport.Conn, want transport.CloseError) {
	f.Helper()
	_, first := c.Receive(f.ctx)
	_, again := c.Receive(f.ctx)
	for _, err := range []error{first, again, c.Send(nil), c.SendDatagram(nil)} {
		var got *transport.CloseError
		require.ErrorAs(f, err, &got)
		require.Equal(f, want, *got)
	}
}

// payload returns size bytes that depend on seed.
func payload(seed, size int) []byte {
	p := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}).Read(p) // cannot fail
	return p
}

func endedContext() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}
