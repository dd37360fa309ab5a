package facettest

import (
	"bytes"
	"context"
	"sync"

	"github.com/facet/facet/transport"
)

// network is the server's listener. It gives both ends of each link a seeded conditioner, which
// facet.Net.Simulate then sets.
type network struct {
	*transport.Loopback

	mu      sync.Mutex // dials and accepts have goroutines of their own
	dialled []wiretap  // the server's ends, less their connections, in the order of the listener's queue
}

// seededLink is a connection whose conditioner a Net uses in place of a random one.
type seededLink struct{ conditioner }

type conditioner = *transport.Conditioner

// Conditioner is what a Net looks for.
func (l seededLink) Conditioner() *transport.Conditioner { return l.conditioner }

func newSeededLink(conn transport.Conn, seed uint64) (seededLink, error) {
	c, err := transport.Condition(conn, transport.Conditions{}, seed)
	return seededLink{c}, err
}

// dialer returns c's dial function, whose links take seeds from seed upwards.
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
		return newSeededLink(conn, seed)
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
	w.seededLink, err = newSeededLink(conn, w.seed)
	return w, err
}

// wiretap is the server's end of a link. It lies over the conditioner, so it also has the packets
// that the link goes on to lose.
type wiretap struct {
	seededLink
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
	return w.seededLink.Send(msg)
}

// SendDatagram implements transport.Conn.
func (w wiretap) SendDatagram(msg []byte) error {
	w.note(msg)
	return w.seededLink.SendDatagram(msg)
}
