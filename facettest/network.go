package facettest

import (
	"bytes"
	"context"
	"sync"

	"github.com/facet/facet/transport"
)

// network is the server's listener. It gives both ends of each connection a seeded conditioner, which
// facet.Net.Simulate then sets.
type network struct {
	*transport.Loopback

	mu      sync.Mutex // dials and accepts have goroutines of their own
	dialled []wiretap  // one for each dial that Accept has yet to take, in order; Accept adds the connection
}

// seededConn is a connection whose conditioner a Net uses in place of a random one.
type seededConn struct{ conditioner }

type conditioner = *transport.Conditioner

// Conditioner is what a Net looks for.
func (l seededConn) Conditioner() *transport.Conditioner { return l.conditioner }

func newSeededConn(conn transport.Conn, seed uint64) (seededConn, error) {
	c, err := transport.Condition(conn, transport.Conditions{}, seed)
	return seededConn{c}, err
}

// dialer returns c's dial function, whose connections take seeds from seed upwards.
func (n *network) dialer(c *Client, seed uint64) transport.Dialer {
	return func(ctx context.Context, _, _ string) (transport.Conn, error) {
		n.mu.Lock()
		defer n.mu.Unlock()
		conn, err := n.Dial(ctx, "", "")
		if err != nil {
			return nil, err
		}
		seed += 2
		n.dialled = append(n.dialled, wiretap{network: n, client: c, seed: seed + 1})
		return newSeededConn(conn, seed)
	}
}

// Accept implements transport.Listener.
func (n *network) Accept(ctx context.Context) (transport.Conn, error) {
	conn, err := n.Loopback.Accept(ctx)
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	w := n.dialled[0]
	n.dialled = n.dialled[1:]
	w.seededConn, err = newSeededConn(conn, w.seed)
	return w, err
}

// wiretap is the server's end of a connection. It lies over the conditioner, so it also has the packets
// that the conditioner goes on to lose.
type wiretap struct {
	seededConn
	network *network
	client  *Client
	seed    uint64
}

func (w wiretap) note(msg []byte) {
	w.network.mu.Lock()
	defer w.network.mu.Unlock()
	w.client.received = append(w.client.received, bytes.Clone(msg))
}

// Send implements transport.Conn.
func (w wiretap) Send(msg []byte) error {
	w.note(msg)
	return w.seededConn.Send(msg)
}

// SendDatagram implements transport.Conn.
func (w wiretap) SendDatagram(msg []byte) error {
	w.note(msg)
	return w.seededConn.SendDatagram(msg)
}
