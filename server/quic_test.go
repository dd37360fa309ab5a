package server_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/dev/inmemory"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

// playOverQUIC runs a game in which each of two players owns a unit and sees the other's without
// its orders, and requires that both clients reach the final state.
func playOverQUIC(t *testing.T, addr string, socket func(host byte) net.PacketConn) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	r := inmemory.New(t, ackedPosition, schema.Share(x, schema.Unreliable), schema.Share(text, schema.Reliable, schema.To(filter.Owner)))
	ln, err := quictransport.Listen(addr, quictransport.Config{PacketConn: socket(1)})
	r.Must(err)
	defer ln.Close()

	type seat struct {
		*inmemory.Player
		near, far transport.Conn // the client's end, and the server's
		unit      ecs.Entity
	}
	receive := func(c transport.Conn) []byte {
		m, err := c.Receive(ctx)
		r.Must(err)
		return m.Data
	}
	seats := map[filter.Player]*seat{}
	for host := range byte(2) {
		s := &seat{Player: r.Join(), unit: spawn(r, text, fmt.Sprint("orders ", host))}
		s.near, err = quictransport.Dial(ctx, ln.Addr().String(), quictransport.Config{Fingerprint: ln.Fingerprint(), PacketConn: socket(2 + host)})
		r.Must(err)
		s.far, err = ln.Accept(ctx)
		r.Must(err)
		defer func() {
			r.Must(errors.Join(s.near.Close(0, ""), s.far.Close(0, ""), transport.Linger(ctx, s.near), transport.Linger(ctx, s.far)))
		}()
		hello, err := s.GenerateHandshake().MarshalBinary()
		r.Must(errors.Join(err, s.near.Send(hello)))
		var info handshake.Info
		r.Must(info.UnmarshalBinary(receive(s.far)))
		r.Must(errors.Join(r.VerifyHandshake(info), r.SetOwner(s.unit, s.ID)))
		seats[s.ID] = s
	}

	// drain gives apply what arrives within one tick.
	drain := func(c transport.Conn, apply func([]byte) error) {
		tick, cancel := context.WithTimeout(ctx, 2*time.Millisecond)
		defer cancel()
		for m, err := c.Receive(tick); err == nil; m, err = c.Receive(tick) {
			r.Must(apply(m.Data))
		}
	}
	const moves = 20
	arrived := func() bool {
		for _, s := range seats {
			for _, other := range seats {
				if !s.Has(other.unit) || inmemory.Get(s.Player, other.unit, x) != moves || inmemory.Get(s.Player, other.unit, position).X != moves {
					return false
				}
			}
		}
		return true
	}
	acks := 0
	for tick := int32(0); acks == 0 || !arrived(); tick++ {
		r.Must(ctx.Err())
		for _, s := range seats {
			if tick <= moves {
				x.Set(r.World, s.unit, tick)
				position.Set(r.World, s.unit, inmemory.Vec{X: float64(tick)})
			}
		}
		for id, buf := range r.CollectUpdates() {
			r.Must(seats[id].far.Send(buf))
		}
		for id, buf := range r.CollectUnreliable() {
			r.Must(seats[id].far.SendDatagram(buf))
		}
		for _, s := range seats {
			drain(s.near, s.Apply)
			for buf := range s.CollectUpstream() {
				r.Must(s.near.SendDatagram(buf))
			}
			drain(s.far, func(buf []byte) error { acks++; return r.ApplyUpstream(s.ID, buf) })
		}
	}
	for _, s := range seats {
		orders, _ := text.Get(r.World, s.unit)
		require.Equal(t, map[ecs.Entity]string{s.Copy(s.unit): orders}, maps.Collect(text.All(s.World)))
	}
}

func TestAGameOverRealQUICSockets(t *testing.T) {
	playOverQUIC(t, "127.0.0.1:0", func(byte) net.PacketConn { return nil })
}

// lossyRouter drops every fifth packet.
type lossyRouter struct {
	simnet.PerfectRouter
	packets atomic.Int64
}

func (r *lossyRouter) SendPacket(p simnet.Packet) error {
	if r.packets.Add(1)%5 == 0 {
		return nil
	}
	return r.PerfectRouter.SendPacket(p)
}

func TestAGameOverQUICOnALossySimulatedNetwork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := &simnet.Simnet{Router: new(lossyRouter)}
		t.Cleanup(func() { require.NoError(t, sim.Close()) })
		playOverQUIC(t, "", func(host byte) net.PacketConn {
			c := sim.NewEndpoint(&net.UDPAddr{IP: net.IPv4(192, 0, 2, host), Port: 1}, simnet.NodeBiDiLinkSettings{Latency: 30 * time.Millisecond})
			t.Cleanup(func() { require.NoError(t, c.Close()) })
			return c
		})
	})
}
