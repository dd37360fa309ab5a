package facet_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

// addressed is a listener whose nth client comes from addr(n).
type addressed struct {
	transport.Listener
	addr  func(n int) string
	count int
}

func (a *addressed) Accept(ctx context.Context) (transport.Conn, error) {
	conn, err := a.Listener.Accept(ctx)
	a.count++
	return addressedConn{conn, a.addr(a.count)}, err
}

type addressedConn struct {
	transport.Conn
	addr string
}

func (c addressedConn) Peer() transport.Peer { return transport.Peer{Addr: c.addr} }

func (l *lab) serveAt(cfg facet.Config, addr func(int) string) *peer {
	cfg.Dedicated = true
	cfg.ResumeGrace = time.Minute
	srv := l.offline(cfg)
	require.NoError(l, srv.Listen(&addressed{Listener: l.listener(""), addr: addr}))
	return srv
}

func fromOneHouse(n int) string { return fmt.Sprintf("192.0.2.1:%d", n) }

func fromLoopback(n int) string { return fmt.Sprintf("127.0.0.1:%d", n) }

func TestAClientThatComesAndGoesInALoopIsSlowedDown(t *testing.T) {
	for name, c := range map[string]struct {
		cfg    facet.Config
		addr   func(int) string
		resume bool
		want   int
	}{
		"resuming":      {addr: fromLoopback, resume: true, want: 12},
		"one address":   {addr: fromOneHouse, want: 12},
		"one IPv6 site": {addr: func(n int) string { return fmt.Sprintf("[2001:db8::%x]:1", n) }, want: 12},
		"one account":   {cfg: facet.Config{Accept: byHello}, addr: func(n int) string { return fmt.Sprintf("192.0.2.%d:1", n) }, want: 12},
		"a higher rate": {cfg: facet.Config{RejoinRate: 2}, addr: fromOneHouse, want: 23},
		"a local proxy": {addr: fromLoopback, want: 60},
	} {
		inLab(t, func(l *lab) {
			hello, admitted := helloFor(l.serveAt(c.cfg, c.addr)), 0
			hello.Value = []byte("eve")
			for range 60 { // three seconds
				r := l.dialRaw()
				r.send(hello.Append(nil))
				l.run(3 * step)
				if r.read().greeting.Player == 0 {
					require.Equal(l, facet.Busy, r.reason(), name)
					continue
				}
				admitted++
				if c.resume {
					hello.Token = r.greeting.Token
				} else {
					require.NoError(l, r.conn.Close(uint32(facet.Left), ""))
				}
			}
			require.InDelta(l, c.want, admitted, 1, name)
			l.run(3 * time.Second)
			require.NotZero(l, l.greet(hello.Append(nil)).greeting.Player, name)
		})
	}
}

func TestACrowdAtOneAddressCanJoinAndResumeAtOnce(t *testing.T) {
	inLab(t, func(l *lab) {
		srv := l.serveAt(facet.Config{IdleTimeout: time.Minute}, fromOneHouse)
		var tokens []envelope.Token
		for range 30 {
			tokens = append(tokens, l.joinRaw(srv, envelope.Token{}).greeting.Token)
		}
		l.run(10 * time.Second)
		for _, token := range tokens {
			require.True(l, l.joinRaw(srv, token).greeting.Resumed)
		}
	})
}
