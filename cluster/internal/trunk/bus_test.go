package trunk

import (
	"bytes"
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

const (
	gatewayID, roomID ID = 0x0a, 0x0b

	silence = 7 * time.Second
	beat    = silence / beatsPerSilence
	latency = time.Millisecond
)

var (
	arena    = Route{Room: "arena", Server: roomID, Lease: 5}
	defaults = termsOf(transport.Limits{})
)

func termsOf(limits transport.Limits) Terms {
	return Terms{Peer: transport.Peer{Addr: "player"}, Down: limits.ForListener(), Up: limits.ForDialer()}
}

// A parcel is a message that was published, with the header of its first batch.
type parcel struct {
	header
	to      ID
	bytes   []byte
	records int // bytes
}

// A fate says when each copy of a batch arrives, and what Publish returns. It runs under the bus's lock.
type fate func(parcel) (delays []time.Duration, err error)

func intact(parcel) ([]time.Duration, error) { return []time.Duration{latency}, nil }

// losing drops the batches that lost picks.
func losing(lost func(parcel) bool) fate {
	return func(p parcel) ([]time.Duration, error) {
		if lost(p) {
			return nil, nil
		}
		return intact(p)
	}
}

func everything(parcel) bool { return true }

// A bus joins a gateway and a room server, on virtual time.
type bus struct {
	*testing.T
	gateway, room *Endpoint
	delivering    sync.Mutex

	mu      sync.Mutex
	ends    map[ID]*Endpoint
	fate    fate
	due     map[time.Time][]parcel // so that those of one instant keep their order
	log     []parcel
	lapsed  map[uint64]bool
	reports []error
}

func newBus(t *testing.T) *bus {
	b := &bus{T: t, fate: intact, ends: map[ID]*Endpoint{}, due: map[time.Time][]parcel{}, lapsed: map[uint64]bool{}}
	t.Cleanup(func() {
		for id := range ID(len(b.ends)) {
			assert.NoError(t, b.ends[gatewayID+id].Close())
		}
		assert.Empty(t, b.takeReports())
	})
	b.gateway = b.addEndpoint(new(Intake), nil)
	b.room = b.addEndpoint(new(Intake), b.holds)
	return b
}

// addEndpoint gives out IDs in order, from gatewayID.
func (b *bus) addEndpoint(intake *Intake, holds func(uint64) bool) *Endpoint {
	b.mu.Lock()
	defer b.mu.Unlock()
	id := gatewayID + ID(len(b.ends))
	b.ends[id] = New(Config{ID: id, Intake: intake, Publish: b.publish, Silence: silence, Report: b.report, Holds: holds})
	return b.ends[id]
}

func onBus(t *testing.T, test func(*bus)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newBus(t)) })
}

func (b *bus) locked(fn func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	fn()
}

func (b *bus) setFate(f fate)     { b.locked(func() { b.fate = f }) }
func (b *bus) lapse(lease uint64) { b.locked(func() { b.lapsed[lease] = true }) }
func (b *bus) report(err error)   { b.locked(func() { b.reports = append(b.reports, err) }) }

func (b *bus) holds(lease uint64) (held bool) {
	b.locked(func() { held = !b.lapsed[lease] })
	return held
}

func (b *bus) takeReports() (reports []error) {
	b.locked(func() { reports, b.reports = b.reports, nil })
	return reports
}

// sentTo returns what was published for one end since the last call.
func (b *bus) sentTo(to ID) (sent []parcel) {
	synctest.Wait()
	b.locked(func() {
		for _, p := range b.log {
			if p.to == to {
				sent = append(sent, p)
			}
		}
		b.log = nil
	})
	return sent
}

func (b *bus) publish(to ID, batch []byte) error {
	first, _ := cutBatch(batch)
	h, records, err := parseBatch(first)
	assert.NoError(b, err)
	assert.LessOrEqual(b, len(batch), MaxBatch)
	p := parcel{h, to, bytes.Clone(batch), len(records)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.log = append(b.log, p)
	delays, err := b.fate(p)
	for _, delay := range delays {
		at := time.Now().Add(delay)
		if b.due[at] = append(b.due[at], p); len(b.due[at]) == 1 {
			time.AfterFunc(delay, func() { b.arrive(at) })
		}
	}
	return err
}

func (b *bus) arrive(at time.Time) {
	var due []parcel
	b.locked(func() {
		due = b.due[at]
		delete(b.due, at)
	})
	for _, p := range due {
		b.deliver(p.to, p.bytes)
	}
}

func (b *bus) deliver(to ID, batch []byte) {
	b.delivering.Lock()
	defer b.delivering.Unlock()
	batch = bytes.Clone(batch)
	defer clear(batch) // Deliver must not keep it
	var end *Endpoint
	b.locked(func() { end = b.ends[to] })
	if end != nil {
		end.Deliver(batch)
	}
}

func (b *bus) dial(to Route, terms Terms, beyond transport.Conn) *Lane {
	b.Helper()
	l, err := b.gateway.Dial(to, terms, beyond)
	require.NoError(b, err)
	return l
}

func (b *bus) accept() *Lane {
	b.Helper()
	c, err := b.room.Accept(b.within(time.Second))
	require.NoError(b, err)
	return c.(*Lane)
}

// pair returns the two ends of a new lane.
func (b *bus) pair(to Route) (atGateway, atRoom *Lane) {
	b.Helper()
	return b.dial(to, defaults, nil), b.accept()
}

func (b *bus) within(d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(b.Context(), d)
	b.Cleanup(cancel)
	return ctx
}

func (b *bus) expect(c transport.Conn, want []byte) {
	b.Helper()
	m, err := c.Receive(b.within(time.Second))
	require.NoError(b, err)
	require.True(b, bytes.Equal(want, m.Data), "got %d bytes, which are not the %d expected", len(m.Data), len(want))
}

func (b *bus) relay(from, to transport.Conn) {
	b.Helper()
	require.NoError(b, from.Send([]byte("still here")))
	b.expect(to, []byte("still here"))
}

// expectEnd requires that each of conns has nothing more, and ends in time.
func (b *bus) expectEnd(why error, within time.Duration, conns ...transport.Conn) {
	b.Helper()
	ctx := b.within(within)
	for _, c := range conns {
		_, err := c.Receive(ctx)
		require.ErrorIs(b, err, why)
		require.ErrorIs(b, c.Send(nil), why)
	}
}

func (b *bus) expectNoLane() {
	b.Helper()
	_, err := b.room.Accept(b.within(time.Second))
	require.ErrorIs(b, err, context.DeadlineExceeded)
}

func (b *bus) expectNoTrunks() {
	b.Helper()
	require.Empty(b, b.gateway.all())
	require.Empty(b, b.room.all())
}

func payload(seed, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8), byte(seed >> 16)}).Read(data)
	return data
}
