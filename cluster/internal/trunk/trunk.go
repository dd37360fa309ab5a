package trunk

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/facet/facet/internal/queue"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

const (
	// fullBatch is the bytes at which a message takes no further link's records.
	fullBatch = 256 << 10
	// MaxBatch is the most bytes in a message, whether it has one batch or many.
	MaxBatch = 2 * fullBatch
	// trunkWindow bounds the bytes on the bus, which would disconnect a reader that fell far behind.
	trunkWindow = 2 << 20
	// beatsPerSilence is how many heartbeats must go missing before a trunk ends.
	beatsPerSilence = 7
)

var (
	// errIdle ends a trunk that has no links left.
	errIdle = errors.New("idle")
	// errMalformed ends one whose other end broke the protocol.
	errMalformed = fmt.Errorf("%w: a record makes no sense", ErrBroken)
)

type trunk struct {
	e         *Endpoint
	id, lease uint64
	peer      ID
	room      string // at the dialling end

	mu        sync.Mutex // also guards the links
	ended     bool
	links     map[uint64]*Link
	lastLink  uint64
	ready     line // those with records to send, which take turns
	scheduled bool

	sent, acked    uint64 // bytes of records
	received, told uint64

	// Sweeps since a batch last came, and last went. They count sweeps, not time, so that a process
	// that was frozen does not blame its peers.
	deaf, mute int
}

func newTrunk(e *Endpoint, id uint64, peer ID, lease uint64) *trunk {
	return &trunk{e: e, id: id, peer: peer, lease: lease, links: map[uint64]*Link{}}
}

// dial returns nil if t has ended.
func (t *trunk) dial(terms Terms, opening []byte, beyond transport.Conn) *Link {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return nil
	}
	t.lastLink++
	l := t.newLink(t.lastLink, transport.Peer{Addr: t.peer.String()}, terms.Up, terms.Down)
	l.opening, l.beyond, l.owesStats = opening, beyond, beyond != nil
	l.wake()
	return l
}

func (t *trunk) allLinks() []*Link {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.links))
}

// schedule has a batch sent within hold, and hurry at once. The caller holds mu.
func (t *trunk) schedule() {
	if !t.scheduled {
		t.scheduled = true
		t.e.pump.add(t)
	}
}

func (t *trunk) hurry() {
	t.schedule()
	t.e.pump.urgent.Notify()
}

func (t *trunk) canSend() bool { return !t.ready.isEmpty() && t.sent-t.acked < trunkWindow }

// nextBatch appends a batch, which has no records if it is only a heartbeat or an acknowledgement.
func (t *trunk) nextBatch(dst []byte) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.scheduled = false; t.ended {
		return dst
	}
	dst = header{from: t.e.cfg.ID, trunk: t.id, lease: t.lease, offset: t.sent, ack: t.received}.append(dst)
	for t.canSend() && len(dst) < fullBatch {
		l, before := t.ready.pop(), len(dst)
		dst = l.appendTurn(dst)
		t.sent += uint64(len(dst) - before)
		if l.hasMore() {
			t.ready.join(l)
		}
	}
	if t.told, t.mute = t.received, 0; t.canSend() {
		t.hurry()
	}
	return dst
}

// receive returns an error if the batch has ended the trunk.
func (t *trunk) receive(h header, records []byte) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.ended:
		return nil
	case h.offset != t.received, h.ack < t.acked, h.ack > t.sent:
		return t.end(ErrBroken)
	}
	stalled := t.sent-t.acked >= trunkWindow
	t.deaf, t.acked, t.received = 0, h.ack, t.received+uint64(len(records))
	for r := wire.NewReader(records); r.Len() > 0; {
		k, id, body := kind(r.Byte()), r.Uvarint(), r.Blob()
		err := r.Err()
		if l := t.links[id]; err == nil && l != nil {
			err = l.receive(k, body)
		} else if err == nil && k == kindOpen {
			err = t.accept(id, body)
		}
		if err != nil {
			return t.end(fmt.Errorf("%w: %w", errMalformed, err))
		}
	}
	if stalled && t.canSend() || t.received-t.told >= trunkWindow/4 {
		t.hurry()
	}
	return nil
}

func (t *trunk) accept(id uint64, opening []byte) error {
	var terms Terms
	if err := json.Unmarshal(opening, &terms); err != nil {
		return err
	}
	if t.e.isGateway() {
		return errors.New("a room opened a link")
	}
	l := t.newLink(id, terms.Peer, terms.Down, terms.Up)
	if err := t.e.acceptor.Offer(l); errors.Is(err, queue.ErrBusy) {
		l.close(transport.CodeBusy, err.Error())
	} else if err != nil {
		l.close(transport.CodeShutdown, "")
	}
	return nil
}

// sweep returns an error if it has ended the trunk.
func (t *trunk) sweep() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return nil
	}
	silence := int(t.e.cfg.Silence / sweepEvery)
	if t.deaf++; t.deaf > silence {
		return t.end(ErrSilent)
	}
	if t.lastLink > 0 && len(t.links) == 0 && t.ready.isEmpty() {
		return t.end(errIdle)
	}
	for _, l := range t.links {
		l.sweep()
	}
	// Credit rides with other records if any come within a sweep.
	if t.mute++; t.mute > 1 && t.canSend() || t.mute >= silence/beatsPerSilence {
		t.schedule()
	}
	return nil
}

// cut ends the trunk, and tells the other end.
func (t *trunk) cut(why error) {
	t.stop(why)
	t.e.pronounce(why, t.peer, t.id, t.lease)
}

func (t *trunk) stop(why error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = t.end(why)
}

// end returns why. The caller holds mu.
func (t *trunk) end(why error) error {
	if t.ended {
		return why
	}
	if t.ended = true; len(t.links) > 0 {
		t.e.Counts.Breaks.Add(1)
	}
	for _, l := range t.links {
		l.finish(why)
	}
	for !t.ready.isEmpty() { // or a Link that is kept would keep those behind it
		t.ready.pop()
	}
	t.e.forget(t)
	return why
}
