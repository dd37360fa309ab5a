package capacity

import (
	"context"
	"errors"
	"net"
	"sync"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/dev/bench/workload"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

// HandWritten serves a reliable workload as a game with its own loop would: it writes,
// collects, and hands each buffer to quictransport.
func HandWritten(spec workload.Spec) Loop {
	return Loop{Name: "facet", Dial: dialer(spec), Listen: func([]Endpoint) (Server, error) {
		game, err := workload.NewGame(spec)
		if err != nil {
			return nil, err
		}
		listener, err := quictransport.Listen(loopback, quictransport.Config{})
		return &handWritten{Game: game, listener: listener, conns: map[filter.Player]transport.Conn{}}, err
	}}
}

type handWritten struct {
	*workload.Game
	listener *quictransport.Listener
	conns    map[filter.Player]transport.Conn
}

func (h *handWritten) Endpoint() Endpoint {
	return Endpoint{h.listener.Addr().String(), h.listener.Fingerprint(), len(h.Players)}
}

func (h *handWritten) Admit(ctx context.Context) (err error) {
	for _, p := range h.Players {
		if h.conns[p], err = h.listener.Accept(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Prepare has nothing to do, since all of this loop's work counts.
func (*handWritten) Prepare(int) {}

func (h *handWritten) Play(n int) (Sample, error) { return onClock(n, h.tick) }

func (h *handWritten) tick() (sent int, err error) {
	h.Write()
	for p, buf := range h.Server.CollectUpdates() {
		sent += len(buf)
		h.Note(h.conns[p].Send(buf))
	}
	return sent, h.Err()
}

// A replica is a real client on a socket of its own.
type replica struct {
	socket net.PacketConn
	conn   transport.Conn

	mu    sync.Mutex
	world *ecs.World
	err   error
}

func dialer(spec workload.Spec) func(context.Context, Endpoint, int) (Client, error) {
	return func(ctx context.Context, at Endpoint, _ int) (Client, error) {
		shared, err := spec.Schema()
		if err != nil {
			return nil, err
		}
		r := &replica{world: ecs.NewWorld()}
		if r.socket, err = net.ListenPacket("udp", loopback); err != nil {
			return nil, err
		}
		r.conn, err = quictransport.Dial(ctx, at.Addr, quictransport.Config{Fingerprint: at.Fingerprint, PacketConn: r.socket})
		if err != nil {
			return nil, errors.Join(err, r.socket.Close())
		}
		go r.receive(client.New(r.world, shared, client.Config{}))
		return r, nil
	}
}

func (r *replica) receive(c *client.Client) {
	for r.err == nil { // only this goroutine writes it
		msg, err := r.conn.Receive(context.Background())
		r.mu.Lock()
		r.err = err
		if err == nil {
			r.err = c.Apply(msg.Data)
		}
		r.mu.Unlock()
	}
}

func (r *replica) Sum() (workload.Checksum, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return workload.Sum(r.world), r.err
}

// Close does not wait for a goodbye, since the server's process ends next.
func (r *replica) Close() {
	_ = r.conn.Close(0, "the run is over")
	_ = r.socket.Close()
}
