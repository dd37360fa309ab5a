package netlab

import (
	"context"
	"errors"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/transport"
)

// ErrUnreachable is the error of a dial to an address with no listener, or by an unplugged Node.
var ErrUnreachable = errors.New("unreachable")

// Node is a Net in a Lab, with its clock and its way to the Lab's listeners.
type Node struct {
	*facet.Net

	Frozen bool          // while it is true, the Net gets no Update
	Due    time.Time     // when StepNext updates the Net next
	Period time.Duration // between two updates by StepNext
	Pace   float64       // the speed of the Net's clock; 1 is true time

	Seed  uint64      // chooses what the first connection loses; each dial takes the next number
	Dials []time.Time // when each dial was made, whether or not it succeeded
	Conn  *Conn       // the connection that was dialled last

	lab        *Lab
	conditions transport.Conditions // guarded by lab.mu
	unplugged  bool                 // guarded by lab.mu
}

// Dial is the Node's transport.Dialer.
func (n *Node) Dial(ctx context.Context, addr, _ string) (transport.Conn, error) {
	n.lab.mu.Lock()
	defer n.lab.mu.Unlock()
	seed := n.Seed + uint64(len(n.Dials))
	n.Dials = append(n.Dials, time.Now())
	listener := n.lab.listeners[addr]
	if n.unplugged || listener == nil {
		return nil, ErrUnreachable
	}
	conn, err := listener.Dial(ctx, "", "")
	if err != nil {
		return nil, err
	}
	conditioner, err := transport.Condition(conn, n.conditions, seed)
	if err != nil {
		return nil, err
	}
	n.Conn = &Conn{Conditioner: conditioner}
	return n.Conn, nil
}

// Condition puts a bad network on the Node's connection, and on those that it dials later.
func (n *Node) Condition(c transport.Conditions) {
	n.lab.mu.Lock()
	defer n.lab.mu.Unlock()
	n.conditions = c
	if n.Conn != nil {
		require.NoError(n.lab, n.Conn.Set(c))
	}
}

// Cut breaks the Node's connection in a way that both ends notice at once.
func (n *Node) Cut() { require.NoError(n.lab, n.Conn.Close(0, "cut")) }

// Unplug cuts the Node's connection, and fails its dials until Plug.
func (n *Node) Unplug() {
	n.SetUnplugged(true)
	n.Cut()
}

// Plug lets the Node's dials succeed again.
func (n *Node) Plug() { n.SetUnplugged(false) }

// SetUnplugged says whether the Node's dials fail, and leaves its connection alone.
func (n *Node) SetUnplugged(unplugged bool) {
	n.lab.mu.Lock()
	defer n.lab.mu.Unlock()
	n.unplugged = unplugged
}

// Conn is a client's end of a connection, at which a test can spoil what the client reads.
type Conn struct {
	*transport.Conditioner
	Deaf   bool                     // while it is true, the client reads nothing
	Spoil  func(*transport.Message) // may change each message that has really arrived
	Forged []transport.Message      // the client reads these first
}

// Receive implements transport.Conn.
func (c *Conn) Receive(ctx context.Context) (transport.Message, error) {
	if c.Deaf {
		return transport.Message{}, ctx.Err()
	}
	if len(c.Forged) > 0 {
		msg := c.Forged[0]
		c.Forged = c.Forged[1:]
		return msg, nil
	}
	msg, err := c.Conditioner.Receive(ctx)
	if err == nil && c.Spoil != nil {
		c.Spoil(&msg)
	}
	return msg, err
}
