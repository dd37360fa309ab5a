// Package trunk carries many connections over a bus that may drop messages.
//
// A trunk joins one gateway to one room, under one lease. Each player's connection crosses it as a
// lane. The trunk gathers what its lanes send into batches, which say how many bytes came before
// them. A gap, or silence, ends the trunk and all of its lanes, so a lane's stream never has a hole.
package trunk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/transport"
)

// Why a lane was lost.
var (
	ErrBroken   = errors.New("messages between the gateway and the room were lost")
	ErrSilent   = errors.New("nothing has come between the gateway and the room for too long")
	ErrDisowned = errors.New("the room's server no longer holds its lease")
)

// ID is an Endpoint's address on the bus.
type ID uint64

// NewID draws an ID that no other process has.
func NewID() ID { return ID(rand.Uint64()) }

// String returns sixteen hexadecimal digits.
func (id ID) String() string { return fmt.Sprintf("%016x", uint64(id)) }

// Network implements net.Addr.
func (ID) Network() string { return "cluster" }

// Config describes an Endpoint.
type Config struct {
	ID ID
	// Publish sends a message of at most MaxBatch bytes, which it must not keep. It may block.
	Publish func(to ID, msg []byte) error
	// Intake is the same for all Endpoints that share a connection to the bus.
	Intake *Intake
	// Holds reports whether this process holds a lease now. It is nil at a gateway.
	Holds func(lease uint64) bool
	// Silence is how long a trunk may hear nothing.
	Silence time.Duration
	// Report is told of batches that make no sense.
	Report func(error)
}

// Counts are an Endpoint's totals.
type Counts struct{ MessagesReceived, MessagesSent, BytesReceived, BytesSent, Breaks atomic.Uint64 }

// maxEnded is how many ended trunks an Endpoint remembers. A repeat of a first batch would otherwise
// start its trunk again, and the gateway could join the two streams into one.
const maxEnded = 1 << 14

// An Endpoint is one process's end of its trunks. At a room server it is a transport.Listener.
type Endpoint struct {
	Counts Counts

	cfg      Config
	acceptor *queue.Acceptor[*Lane]
	pump     pump
	delivery delivery

	mu     sync.Mutex // may be taken while a trunk's mutex is held, never the other way round
	trunks map[uint64]*trunk
	byRoom map[string]*trunk // those dialled from here
	paths  map[ID]*path      // by peer, while it has a trunk
	ended  *simplelru.LRU[uint64, struct{}]
	closed bool
}

// New starts an Endpoint. The caller passes what the bus has for it to Deliver.
func New(cfg Config) *Endpoint {
	e := &Endpoint{
		cfg: cfg, acceptor: queue.NewAcceptor[*Lane](),
		trunks: map[uint64]*trunk{}, byRoom: map[string]*trunk{}, paths: map[ID]*path{},
	}
	e.ended, _ = simplelru.NewLRU[uint64, struct{}](maxEnded, nil) // it fails only for a size of 0
	e.pump.start(e)
	return e
}

// Route is where a room is.
type Route struct {
	Room   string
	Server ID
	Lease  uint64
}

// Terms is what a lane is opened with.
type Terms struct {
	// Peer is what the room is told of the player.
	Peer transport.Peer
	// Down limits what the room sends, and Up what it is sent. Both have their defaults filled in.
	Down, Up transport.Limits
}

// maxTerms bounds the player's headers and certificates.
const maxTerms = 64 << 10

// Dial opens a lane to a room, without waiting for it. If beyond is not nil, whatever arrives on
// the lane is sent on that connection, and the room's end of the lane describes it.
func (e *Endpoint) Dial(to Route, terms Terms, beyond transport.Conn) (*Lane, error) {
	opening, err := json.Marshal(terms)
	if err != nil || len(opening) > maxTerms {
		return nil, fmt.Errorf("%w: the headers and certificates are over %d bytes", transport.ErrTooLarge, maxTerms)
	}
	for {
		e.Fence(to)
		switch t, err := e.trunkTo(to); {
		case err != nil:
			return nil, err
		case t.lease > to.Lease:
			return nil, ErrDisowned
		case t.lease == to.Lease:
			if l := t.dial(terms, opening, beyond); l != nil { // nil if the trunk has just ended, and then the loop starts another
				return l, nil
			}
		}
	}
}

func (e *Endpoint) trunkTo(to Route) (*trunk, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, net.ErrClosed
	}
	t := e.byRoom[to.Room]
	if t == nil {
		t = e.startTrunk(rand.Uint64(), to.Server, to.Lease)
		t.room = to.Room
		e.byRoom[to.Room] = t
	}
	return t, nil
}

// startTrunk adds a trunk. The caller holds mu.
func (e *Endpoint) startTrunk(id uint64, peer ID, lease uint64) *trunk {
	if e.paths[peer] == nil {
		e.paths[peer] = newPath(&e.pump)
		e.cfg.Intake.senders.Add(1)
	}
	t := &trunk{e: e, id: id, peer: peer, lease: lease, path: e.paths[peer], lanes: map[uint64]*Lane{}}
	t.path.join(t)
	e.trunks[id] = t
	return t
}

// Fence ends the trunk to a room if its lease is older than this one.
func (e *Endpoint) Fence(newest Route) {
	e.mu.Lock()
	t := e.byRoom[newest.Room]
	e.mu.Unlock()
	if t != nil && t.lease < newest.Lease {
		t.cut(ErrDisowned)
	}
}

// Disown ends the trunks under a lease that has been lost or given up.
func (e *Endpoint) Disown(lease uint64) {
	for _, t := range e.all() {
		if t.lease == lease {
			t.cut(ErrDisowned)
		}
	}
}

// OpenLanes counts the lanes under a lease that neither end has closed.
func (e *Endpoint) OpenLanes(lease uint64) (count int) {
	for _, t := range e.all() {
		if t.lease == lease {
			count += t.openLanes()
		}
	}
	return count
}

func (e *Endpoint) all() []*trunk { return e.appendAll(nil) }

func (e *Endpoint) appendAll(dst []*trunk) []*trunk {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, t := range e.trunks {
		dst = append(dst, t)
	}
	return dst
}

func (e *Endpoint) isGateway() bool { return e.cfg.Holds == nil }

// disowns reports whether this is a room server that must not serve under lease.
func (e *Endpoint) disowns(lease uint64) bool { return !e.isGateway() && !e.cfg.Holds(lease) }

func (e *Endpoint) forget(t *trunk) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.trunks, t.id)
	if e.byRoom[t.room] == t {
		delete(e.byRoom, t.room)
	}
	if t.path.leave(t) {
		delete(e.paths, t.peer)
		e.cfg.Intake.senders.Add(-1)
	}
	if !e.isGateway() {
		e.ended.Add(t.id, struct{}{})
	}
}

// sendEnding tells the other end that a trunk has ended, and why.
func (e *Endpoint) sendEnding(why error, to ID, trunk, lease uint64) {
	_ = e.publish(to, header{ending: endingFor(why), from: e.cfg.ID, trunk: trunk, lease: lease}.append(nil)) // if this is lost, the peer's next batch is answered with another
}

func (e *Endpoint) publish(to ID, msg []byte) error {
	e.Counts.MessagesSent.Add(1)
	e.Counts.BytesSent.Add(uint64(len(msg)))
	return e.cfg.Publish(to, msg)
}

// Accept implements transport.Listener.
func (e *Endpoint) Accept(ctx context.Context) (transport.Conn, error) {
	l, err := e.acceptor.Accept(ctx)
	if err != nil {
		return nil, err
	}
	return l, nil
}

// Addr implements transport.Listener.
func (e *Endpoint) Addr() net.Addr { return e.cfg.ID }

// Close implements transport.Listener.
func (e *Endpoint) Close() error {
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	e.acceptor.Close()
	var lanes []*Lane
	for _, t := range e.all() {
		lanes = append(lanes, t.allLanes()...)
	}
	for _, l := range lanes {
		_ = l.Close(transport.CodeShutdown, "")
	}
	ctx, cancel := context.WithTimeout(context.Background(), transport.FlushTimeout)
	defer cancel()
	for _, l := range lanes {
		_ = l.Linger(ctx) // what has not flushed by then is cut
	}
	e.pump.stop()
	for _, t := range e.all() {
		t.cut(net.ErrClosed)
	}
	return nil
}
