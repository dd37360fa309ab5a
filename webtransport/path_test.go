//go:build !js

package webtransport_test

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
	"github.com/facet/facet/webtransport"
)

// leastPacket is the UDP payload, in bytes, that QUIC asks of every path.
const leastPacket = 1200

// A router passes packets between a server and one client. It is on real sockets, since quic-go
// searches for a path's MTU only where it can forbid fragments.
type router struct {
	socket net.PacketConn
	narrow atomic.Bool // set while packets over leastPacket are lost
}

func newRouter(t *testing.T, server net.Addr) *router {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	r := &router{socket: socket}
	var routing sync.WaitGroup
	routing.Go(func() { r.route(server) })
	t.Cleanup(func() {
		require.NoError(t, socket.Close())
		routing.Wait()
	})
	return r
}

func (r *router) route(server net.Addr) {
	var client net.Addr
	packet := make([]byte, 1<<16)
	for {
		n, from, err := r.socket.ReadFrom(packet)
		if err != nil {
			return
		}
		to := client
		if from.String() != server.String() {
			client = from
			to = server
		}
		if n <= leastPacket || !r.narrow.Load() {
			_, _ = r.socket.WriteTo(packet[:n], to) // as a lost packet
		}
	}
}

func TestAPathThatShrinksStillCarriesMessages(t *testing.T) {
	for name, dial := range map[string]func(s *site, addr string) (transport.Conn, error){
		"NativePlayers": func(s *site, addr string) (transport.Conn, error) {
			return quictransport.Dialer(quictransport.Config{})(s.t.Context(), addr, s.ln.Fingerprint())
		},
		"WebTransport": func(s *site, addr string) (transport.Conn, error) {
			return webtransport.Dialer(webtransport.Config{})(s.t.Context(), "https://"+addr, s.fingerprints())
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, false, webtransport.Config{})
			path := newRouter(t, s.ln.Addr())
			client, err := s.closeAtEnd(dial(s, path.socket.LocalAddr().String()))
			require.NoError(t, err)
			server, err := s.ln.Accept(t.Context())
			require.NoError(t, err)

			for range 50 { // round trips, in which an end would find that larger packets pass
				exchange(t, server, client)
			}
			path.narrow.Store(true)
			exchange(t, server, client)
		})
	}
}

// exchange requires that a message of several packets gets through in each direction.
func exchange(t *testing.T, a, b transport.Conn) {
	const size = 8000
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for from, to := range map[transport.Conn]transport.Conn{a: b, b: a} {
		require.NoError(t, from.Send(make([]byte, size)))
		m, err := to.Receive(ctx)
		require.NoError(t, err)
		require.Len(t, m.Data, size)
	}
}
