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
	// fullBatch is the bytes at which a message takes no further lane's records.
	fullBatch = 256 << 10
	// MaxBatch is the most bytes in a message, whether it has one batch or many.
	MaxBatch = 2 * fullBatch
	// beatsPerSilence is how many heartbeats must go missing before a trunk ends.
	beatsPerSilence = 7
)

var (
	// errIdle ends a trunk that has no lanes left.
	errIdle = errors.New("idle")
	// errMalformed ends one whose other end broke the protocol.
	errMalformed = fmt.Errorf("%w: a record makes no sense", ErrBroken)
)

// A trunk carries the lanes between one gateway and one room, under one lease.
type trunk struct {
	e         *Endpoint
	id, lease uint64
	peer      ID
	room      string // at the dialling end
	path      *path
	load      load

	mu        sync.Mutex // also guards the lanes
	ended     bool
	lanes     map[uint64]*Lane
	lastLane  uint64
	ready     line // those with records to send, which take turns
	scheduled bool

	sent, acked    uint64 // bytes of records
	received, told uint64
	granted        int // the window that the peer was last told of on this trunk, or 0

	packer   packer
	unpacker unpacker

	// Sweeps since a batch last came, and last went. They count sweeps, not time, so that a process
	// that was frozen does not blame its peers.
	deaf, mute int
}

// dial opens a lane to the room. It returns nil if the trunk has ended.
func (t *trunk) dial(terms Terms, opening []byte, beyond transport.Conn) *Lane {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return nil
	}
	t.lastLane++
	l := t.newLane(t.lastLane, transport.Peer{Addr: t.peer.String()}, terms.Up, terms.Down)
	l.opening = opening
	l.beyond = beyond
	l.owesStats = beyond != nil
	l.wake()
	return l
}

func (t *trunk) allLanes() []*Lane {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.lanes))
}

func (t *trunk) openLanes() (count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, l := range t.lanes {
		if l.err == nil {
			count++
		}
	}
	return count
}

// schedule has the trunk's next batch sent after a hold. The caller holds mu.
func (t *trunk) schedule() {
	if !t.scheduled {
		t.scheduled = true
		t.e.pump.add(t)
	}
}

// hurry has the trunk's next batch sent at once. The caller holds mu.
func (t *trunk) hurry() {
	t.schedule()
	t.e.pump.urgent.Notify()
}

// silence is Config.Silence in sweeps.
func (t *trunk) silence() int { return int(t.e.cfg.Silence / sweepEvery) }

func (t *trunk) owesBeat() bool { return t.mute >= t.silence()/beatsPerSilence }

// nextBatch appends the trunk's next batch. A batch with no records is a heartbeat or an acknowledgement.
// If neither is due it appends nothing, since a trunk whose window is shut would otherwise fill the bus
// with headers.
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
	dst = t.appendGrant(dst)
	if t.sent == 0 && t.e.isGateway() {
		dst = appendRecord(dst, kindUnpacks, 0, nil)
	}
	dst = t.appendTurns(dst)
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

// appendGrant appends this end's window if the peer has not been told of it yet. A grant is sent even when
// the window is shut, or two ends with shut windows could never open each other's.
func (t *trunk) appendGrant(dst []byte) []byte {
	share := t.e.cfg.Intake.share()
	if share == t.granted {
		return dst
	}
	t.granted = share
	var number [binary.MaxVarintLen64]byte
	return appendRecord(dst, kindWindow, 0, binary.AppendUvarint(number[:0], uint64(share)))
}

// appendTurns gives lanes their turns until the message is full, or the window.
func (t *trunk) appendTurns(dst []byte) []byte {
	if t.ready.isEmpty() {
		return dst
	}
	room := t.path.room(t)
	if room <= 0 {
		return dst
	}
	start := len(dst)
	first := t.ready.first
	manyLanes := false
	for end := start + room; !t.ready.isEmpty() && len(dst) < min(end, fullBatch); {
		l := t.ready.pop()
		manyLanes = manyLanes || l != first
		dst = l.appendTurn(dst, min(turn, end-len(dst)))
		if l.hasMore() {
			t.ready.join(l)
		}
	}
	if !t.ready.isEmpty() {
		t.hurry() // even if the window is shut, so that t waits behind the trunks that have had no turn
	}
	if packed := t.packer.pack(&t.e.pump.packed, dst[start:], manyLanes, !t.ready.isEmpty()); packed != nil {
		return appendRecord(dst[:start], kindPacked, 0, packed)
	}
	return dst
}

// receive handles a batch from the other end. It returns an error if the batch has ended the trunk.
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
	if err := eachRecord(records, t.handleOuter); err != nil {
		return t.end(fmt.Errorf("%w: %w", errMalformed, err))
	}
	t.path.acknowledged(t, h.ack)
	t.path.received(t, len(records), cmp.Or(t.granted, firstWindow))
	return nil
}

// handleOuter takes one of a batch's own records, which may hold others.
func (t *trunk) handleOuter(k kind, id uint64, body []byte) error {
	if k != kindPacked || !t.e.isGateway() {
		return t.handle(k, id, body)
	}
	records, err := t.unpacker.unpack(&t.e.delivery.unpacked, body)
	if err != nil {
		return err
	}
	return eachRecord(records, t.handle)
}

// handle takes one record.
func (t *trunk) handle(k kind, id uint64, body []byte) error {
	switch l := t.lanes[id]; {
	case k == kindWindow:
		r := wire.NewReader(body)
		t.path.grant(r.Uvarint())
		return r.Err()
	case k == kindUnpacks:
		t.packer.allowed = !t.e.isGateway()
	case k == kindPacked:
		return errors.New("a packed record is inside another, or was sent to a room")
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
		return errors.New("a room opened a lane")
	}
	l := t.newLane(id, terms.Peer, terms.Down, terms.Up)
	if err := t.e.acceptor.Offer(l); errors.Is(err, queue.ErrBusy) {
		l.close(transport.CodeBusy, err.Error())
	} else if err != nil {
		l.close(transport.CodeShutdown, "")
	}
	return nil
}

// sweep runs every sweepEvery. It ends a silent or idle trunk and returns why, or else schedules the
// heartbeats and reports that are due.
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
	if t.lastLane > 0 && len(t.lanes) == 0 && t.ready.isEmpty() {
		return t.end(errIdle)
	}
	for _, l := range t.lanes {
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
	t.e.sendEnding(why, t.peer, t.id, t.lease)
}

func (t *trunk) stop(why error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	_ = t.end(why)
}

// end finishes every lane with the error why, and returns that error. The caller holds mu.
func (t *trunk) end(why error) error {
	if t.ended {
		return why
	}
	t.ended = true
	if len(t.lanes) > 0 {
		t.e.Counts.Breaks.Add(1)
	}
	for _, l := range t.lanes {
		l.finish(why)
	}
	for !t.ready.isEmpty() { // or a Lane that is kept would keep those behind it
		t.ready.pop()
	}
	t.e.forget(t)
	return why
}
