package trunk

import (
	"cmp"
	"encoding/binary"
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
	path      *path
	load      load

	mu        sync.Mutex // also guards the links
	ended     bool
	links     map[uint64]*Link
	lastLink  uint64
	ready     line // those with records to send, which take turns
	scheduled bool

	sent, acked    uint64 // bytes of records
	received, told uint64
	granted        int // the window that the peer was last told of on this trunk, or 0

	// Sweeps since a batch last came, and last went. They count sweeps, not time, so that a process
	// that was frozen does not blame its peers.
	deaf, mute int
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
	l.opening = opening
	l.beyond = beyond
	l.owesStats = beyond != nil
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

// silence is Config.Silence in sweeps.
func (t *trunk) silence() int { return int(t.e.cfg.Silence / sweepEvery) }

func (t *trunk) owesBeat() bool { return t.mute >= t.silence()/beatsPerSilence }

// nextBatch appends a batch, which has no records if it is only a heartbeat or an acknowledgement. It
// appends nothing if neither is due, or a trunk whose window is shut would fill the bus with headers.
func (t *trunk) nextBatch(dst []byte) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.scheduled = false
	if t.ended {
		return dst
	}
	start := len(dst)
	dst = header{from: t.e.cfg.ID, trunk: t.id, lease: t.lease, offset: t.sent, ack: t.received}.append(dst)
	records := len(dst)
	dst = t.appendTurns(t.appendGrant(dst))
	size := len(dst) - records
	if size == 0 && t.told == t.received && !t.owesBeat() {
		return dst[:start]
	}
	t.sent += uint64(size)
	t.told = t.received
	t.mute = 0
	t.path.sent(t, size, t.sent)
	return dst
}

// appendGrant heeds no window, or two ends with shut ones could not open each other's.
func (t *trunk) appendGrant(dst []byte) []byte {
	share := t.e.cfg.Intake.share()
	if share == t.granted {
		return dst
	}
	t.granted = share
	var number [binary.MaxVarintLen64]byte
	return appendRecord(dst, kindWindow, 0, binary.AppendUvarint(number[:0], uint64(share)))
}

// appendTurns gives links their turns until the message is full, or the window.
func (t *trunk) appendTurns(dst []byte) []byte {
	if t.ready.isEmpty() {
		return dst
	}
	room := t.path.room(t)
	if room <= 0 {
		return dst
	}
	for end := len(dst) + room; !t.ready.isEmpty() && len(dst) < min(end, fullBatch); {
		l := t.ready.pop()
		dst = l.appendTurn(dst, min(turn, end-len(dst)))
		if l.hasMore() {
			t.ready.join(l)
		}
	}
	if !t.ready.isEmpty() {
		t.hurry() // even if the window is shut, so that t waits behind the trunks that have had no turn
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
	t.deaf = 0
	t.acked = h.ack
	t.received += uint64(len(records))
	for r := wire.NewReader(records); r.Len() > 0; {
		k := kind(r.Byte())
		id := r.Uvarint()
		body := r.Blob()
		err := r.Err()
		if err == nil {
			err = t.handle(k, id, body)
		}
		if err != nil {
			return t.end(fmt.Errorf("%w: %w", errMalformed, err))
		}
	}
	t.path.acknowledged(t, h.ack)
	t.path.received(t, len(records), cmp.Or(t.granted, firstWindow))
	return nil
}

// handle takes one record.
func (t *trunk) handle(k kind, id uint64, body []byte) error {
	switch l := t.links[id]; {
	case k == kindWindow:
		r := wire.NewReader(body)
		t.path.grant(r.Uvarint())
		return r.Err()
	case l != nil:
		return l.receive(k, body)
	case k == kindOpen:
		return t.accept(id, body)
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
	t.deaf++
	if t.deaf > t.silence() {
		return t.end(ErrSilent)
	}
	if t.lastLink > 0 && len(t.links) == 0 && t.ready.isEmpty() {
		return t.end(errIdle)
	}
	for _, l := range t.links {
		l.sweep()
	}
	t.mute++
	// Credit and grants ride with other records if any come within a sweep.
	if t.mute > 1 && (!t.ready.isEmpty() || t.granted != t.e.cfg.Intake.share()) || t.owesBeat() {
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
	t.ended = true
	if len(t.links) > 0 {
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
