package quictransport_test

import (
	"crypto/tls"
	"encoding/binary"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

// rawDial connects with bare quic-go, which will do what Dial never would.
func (n *network) rawDial(protocol string, conf *quic.Config) (*quic.Conn, error) {
	tr := &quic.Transport{Conn: n.clientSocket()}
	n.t.Cleanup(func() { require.NoError(n.t, tr.Close()) })
	return tr.Dial(n.t.Context(), n.ln.Addr(), &tls.Config{InsecureSkipVerify: true, NextProtos: []string{protocol}}, conf)
}

func (n *network) rawPair(conf quic.Config) (server transport.Conn, raw *quic.Conn, out *quic.SendStream) {
	n.t.Helper()
	conf.EnableDatagrams = true
	raw, err := n.rawDial("facet/1", &conf)
	require.NoError(n.t, err)
	out, err = raw.OpenUniStream()
	require.NoError(n.t, err)
	return accept(n.t, n.ln), raw, out
}

// requireOthersAreServed requires that a new client's message takes no longer than
// the network does.
func (n *network) requireOthersAreServed() {
	n.t.Helper()
	server, client := n.pair(quictransport.Config{})
	start := time.Now()
	relay(n.t, server, client)
	require.Less(n.t, time.Since(start), 2*latency)
}

func requireAborted(t *testing.T, raw *quic.Conn, code uint32) {
	t.Helper()
	_, err := raw.AcceptStream(t.Context())
	var aborted *quic.ApplicationError
	require.ErrorAs(t, err, &aborted)
	require.EqualValues(t, code, aborted.ErrorCode)
}

func header(size uint64) []byte { return binary.AppendUvarint(nil, size+1) }

func TestBrokenProtocolEndsTheConnection(t *testing.T) {
	write := func(p []byte) func(*testing.T, *quic.Conn, *quic.SendStream) {
		return func(t *testing.T, _ *quic.Conn, out *quic.SendStream) {
			_, err := out.Write(p)
			require.NoError(t, err)
			require.NoError(t, out.Close())
		}
	}
	for reason, misbehave := range map[string]func(*testing.T, *quic.Conn, *quic.SendStream){
		"1048577 bytes is over the limit": write(header(1<<20 + 1)),
		"header is longer":                write([]byte("\xff\xff\xff\xff\xff\xff")),
		"without a close frame":           write(header(10)),
		"stream was reset":                func(_ *testing.T, _ *quic.Conn, out *quic.SendStream) { out.CancelWrite(0) },
	} {
		t.Run(reason, func(t *testing.T) {
			simulate(t, quictransport.Config{}, func(t *testing.T, n *network) {
				server, raw, out := n.rawPair(quic.Config{})
				misbehave(t, raw, out)
				closed := closeError(t, server)
				assert.Equal(t, transport.CodeProtocol, closed.Code)
				assert.Contains(t, closed.Reason, reason)
				assert.False(t, closed.Remote)
				requireAborted(t, raw, transport.CodeProtocol)
				n.requireOthersAreServed()
			})
		})
	}
}

func TestPeerThatRefusesOurStreamIsClosed(t *testing.T) {
	simulate(t, quictransport.Config{}, func(t *testing.T, n *network) {
		server, raw, _ := n.rawPair(quic.Config{})
		require.NoError(t, server.Send(nil))
		in, err := raw.AcceptUniStream(t.Context())
		require.NoError(t, err)
		in.CancelRead(0)
		time.Sleep(time.Second)
		require.NoError(t, server.Send(nil))
		requireAborted(t, raw, transport.CodeProtocol)
	})
}

func TestUnsuitablePeersAreRefused(t *testing.T) {
	simulate(t, quictransport.Config{}, func(t *testing.T, n *network) {
		_, err := n.rawDial("h3", nil)
		require.ErrorContains(t, err, "no application protocol")
		for _, conf := range []*quic.Config{{}, {EnableDatagrams: true, MaxIncomingUniStreams: -1}} {
			raw, err := n.rawDial("facet/1", conf)
			require.NoError(t, err)
			requireAborted(t, raw, transport.CodeProtocol)
		}
		n.requireOthersAreServed()
	})
}

func TestPeerGetsOneStream(t *testing.T) {
	simulate(t, quictransport.Config{}, func(t *testing.T, n *network) {
		_, raw, _ := n.rawPair(quic.Config{})
		_, err := raw.OpenUniStream()
		require.Error(t, err)
		_, err = raw.OpenStream()
		require.Error(t, err)
	})
}

func TestAnnouncedMessageTakesNoMemory(t *testing.T) {
	const size = 1 << 30
	simulate(t, quictransport.Config{Limits: transport.Limits{MaxReceive: size}}, func(t *testing.T, n *network) {
		server, _, out := n.rawPair(quic.Config{})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := out.Write(append(header(size), make([]byte, 10_000)...))
		require.NoError(t, err)
		time.Sleep(time.Second)
		runtime.ReadMemStats(&after)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
		require.NoError(t, server.Send(nil), "the connection is still waiting for the rest")
	})
}

func TestFloodIsStoppedByFlowControl(t *testing.T) {
	simulate(t, quictransport.Config{}, func(t *testing.T, n *network) {
		_, raw, out := n.rawPair(quic.Config{})
		require.NoError(t, out.SetWriteDeadline(time.Now().Add(10*time.Second)))
		frame := append(header(10_000), make([]byte, 10_000)...)
		for taken := 0; ; taken += len(frame) {
			require.Less(t, taken, 3<<20)
			require.NoError(t, raw.SendDatagram(frame[:100]))
			if _, err := out.Write(frame); err != nil {
				require.ErrorIs(t, err, os.ErrDeadlineExceeded)
				break
			}
		}
		n.requireOthersAreServed()
	})
}

func TestPeersWindowDoesNotLiftTheBacklog(t *testing.T) {
	const backlog, window = 64 << 10, 1 << 30
	simulate(t, quictransport.Config{Limits: transport.Limits{Backlog: backlog}}, func(t *testing.T, n *network) {
		server, _, _ := n.rawPair(quic.Config{
			InitialStreamReceiveWindow: window, MaxStreamReceiveWindow: window,
			InitialConnectionReceiveWindow: window, MaxConnectionReceiveWindow: window,
		})
		n.setLoss(1)
		msg := make([]byte, 1000)
		for taken := 0; ; taken += len(msg) {
			require.Less(t, taken, backlog+128<<10)
			if err := server.Send(msg); err != nil {
				require.ErrorIs(t, err, transport.ErrBacklog)
				break
			}
			time.Sleep(time.Millisecond)
		}
	})
}

func TestCloseDoesNotWaitForAPeerThatIgnoresIt(t *testing.T) {
	simulate(t, quictransport.Config{}, func(t *testing.T, n *network) {
		server, raw, _ := n.rawPair(quic.Config{})
		start := time.Now()
		require.NoError(t, server.Close(5, string(make([]byte, 2000))))
		requireAborted(t, raw, 5)
		assert.Equal(t, transport.FlushTimeout+latency, time.Since(start))
	})
}
