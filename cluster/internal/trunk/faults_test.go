package trunk

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/facet/facet/transport"
)

func TestLostFirstBatch(t *testing.T) {
	onBus(t, func(b *bus) {
		b.setFate(losing(func(p parcel) bool { return p.offset == 0 && p.to == roomID }))
		b.expectEnd(ErrBroken, beat+2*sweepEvery, b.dial(arena, defaults, nil))
		b.expectNoLane()
		b.setFate(intact)
		b.relay(b.pair(arena))
	})
}

func TestLostLastBatch(t *testing.T) {
	for sender := range 2 {
		for _, closes := range []bool{false, true} {
			onBus(t, func(b *bus) {
				var ends [2]*Lane
				ends[0], ends[1] = b.pair(arena)
				from, to := ends[sender], ends[1-sender]
				b.relay(from, to)
				b.setFate(losing(everything))
				require.NoError(b, from.Send([]byte("lost")))
				if closes {
					require.NoError(b, from.Close(1, ""))
				}
				time.Sleep(2 * hold)
				b.setFate(intact)
				b.expectEnd(ErrBroken, beat+2*sweepEvery, to)
				require.NoError(b, from.Linger(b.within(2*latency)))
			})
		}
	}
}

func TestFailedPublishEndsTheTrunk(t *testing.T) {
	onBus(t, func(b *bus) {
		_, atRoom := b.pair(arena)
		b.setFate(func(parcel) ([]time.Duration, error) { return nil, assert.AnError })
		require.NoError(b, atRoom.Send(nil))
		b.expectEnd(ErrBroken, 2*hold, atRoom)
	})
}

// A second lane from the same batch would count from 0 again, and the gateway could take its second
// message for the first lane's.
func TestRepeatedFirstBatchStartsNoSecondTrunk(t *testing.T) {
	onBus(t, func(b *bus) {
		_, atRoom := b.pair(arena)
		first := b.sentTo(roomID)[0].bytes
		b.setFate(losing(everything))
		b.deliver(roomID, first)
		b.expectEnd(ErrBroken, 0, atRoom)
		b.deliver(roomID, first)
		b.expectNoLane()
	})
}

// weather harms one batch in rarity.
func weather(rng *rand.Rand, rarity int) fate {
	cutUntil := map[ID]time.Time{}
	late := func() time.Duration { return latency + time.Duration(rng.Int64N(int64(200*time.Millisecond))) }
	return func(p parcel) ([]time.Duration, error) {
		if time.Now().Before(cutUntil[p.to]) {
			return nil, nil
		}
		odds := 7 * rarity
		if p.offset == 0 { // first batches and endings are few, and matter most
			odds = 28
		}
		switch until := time.Now().Add(time.Duration(rng.Int64N(int64(2 * silence)))); rng.IntN(odds) {
		case 0:
			return nil, nil
		case 1:
			return []time.Duration{latency, late(), late()}, nil
		case 2:
			return []time.Duration{late()}, nil
		case 3:
			return nil, assert.AnError
		case 4:
			return []time.Duration{latency}, assert.AnError
		case 5:
			cutUntil[p.to] = until
		case 6:
			cutUntil[gatewayID] = until
			cutUntil[roomID] = until
		}
		return intact(p)
	}
}

// A script is the messages that one end of a lane sends.
type script int

const scriptLength = 20

func (s script) message(i int) []byte {
	seed := int(s)*scriptLength + i
	return payload(seed, []int{0, 1, 40, 40, 300, 300, 2000, turn + 1}[rand.New(rand.NewPCG(uint64(seed), 0)).IntN(8)])
}

func (s script) say(l *Lane) {
	for i := range scriptLength {
		if l.Send(s.message(i)) != nil || l.SendDatagram([]byte{byte(s)}) != nil {
			return
		}
		time.Sleep(time.Duration(int(s)%5*i) * time.Millisecond)
	}
}

// hear returns how much of s came before the lane ended. The end that closes stops at the last message.
func (s script) hear(b *bus, l *Lane, closes bool) (heard int, err error) {
	for !closes || heard < scriptLength {
		m, err := l.Receive(context.Background())
		switch {
		case err != nil:
			return heard, err
		case m.Datagram:
			assert.Equal(b, []byte{byte(s)}, m.Data)
		default:
			assert.True(b, bytes.Equal(s.message(heard), m.Data), "message %d of script %d", heard, s)
			heard++
		}
	}
	return heard, nil
}

// converse runs one end of lane n, and reports whether it heard everything. Ends take turns to close.
func converse(b *bus, l *Lane, n, end int) bool {
	var saying sync.WaitGroup
	saying.Go(func() { script(2*n + end).say(l) })
	heard, err := script(2*n+1-end).hear(b, l, n%2 == end)
	saying.Wait()
	if _, closed := errors.AsType[*transport.CloseError](err); closed || err == nil {
		assert.Equal(b, scriptLength, heard, "lane %d closed as if it were whole", n)
	}
	assert.NoError(b, l.Close(1, ""))
	return heard == scriptLength
}

func TestStreamIsWholeOrOver(t *testing.T) {
	const lanes = 16
	var mu sync.Mutex
	outcomes := map[bool]int{}
	for seed := range uint64(36) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			onBus(t, func(b *bus) {
				b.setFate(weather(rand.New(rand.NewPCG(seed, 0)), 20<<(seed%6)))
				var ends sync.WaitGroup
				run := func(l *Lane, n, end int) {
					ends.Go(func() {
						whole := converse(b, l, n, end)
						mu.Lock()
						defer mu.Unlock()
						outcomes[whole]++
					})
				}
				ends.Go(func() {
					accepted := map[int]bool{}
					for ctx := b.within(4 * silence); ; {
						c, err := b.room.Accept(ctx)
						if err != nil {
							return
						}
						n, _ := strconv.Atoi(c.Peer().Addr)
						assert.False(b, accepted[n], "lane %d was accepted twice", n)
						accepted[n] = true
						run(c.(*Lane), n, 1)
					}
				})
				rng, terms := rand.New(rand.NewPCG(seed, 1)), defaults
				for n := range lanes {
					terms.Peer.Addr = strconv.Itoa(n)
					run(b.dial([]Route{arena, lobby}[rng.IntN(2)], terms, nil), n, 0)
					time.Sleep(time.Duration(rng.IntN(300)) * time.Millisecond)
				}
				time.Sleep(5 * silence)
				b.expectNoTrunks()
				ends.Wait()
			})
		})
	}
	t.Logf("%d whole, %d cut short", outcomes[true], outcomes[false])
	require.Positive(t, outcomes[true])
	require.Positive(t, outcomes[false])
}
