package trunk

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/require"
)

// A crowd is players of one room, behind one gateway.
type crowd struct {
	players []*player
	atRoom  []*Lane
}

func (b *bus) crowd(size int) (c crowd) {
	for range size {
		p := newPlayer(defaults.Down.Backlog)
		_, atRoom := b.splice(p, defaults)
		c.players = append(c.players, p)
		c.atRoom = append(c.atRoom, atRoom)
	}
	return c
}

// tick sends each player its messages, checks that it gets just those, and returns the bytes on the bus.
func (b *bus) tick(c crowd, messagesOf func(player int) [][]byte) (crossed int) {
	b.sentTo(gatewayID)
	for i, l := range c.atRoom {
		for _, msg := range messagesOf(i) {
			require.NoError(b, l.Send(msg))
		}
	}
	c.atRoom[0].Flush()
	for i, p := range c.players {
		for _, msg := range messagesOf(i) {
			b.expect(p, msg)
		}
	}
	for _, p := range b.sentTo(gatewayID) {
		crossed += len(p.bytes)
	}
	for _, p := range c.players {
		require.Zero(b, p.Stats().Queued)
	}
	return crossed
}

// framesOf gives each player the same bytes, cut into messages that begin and end with bytes of its own.
func framesOf(shared []byte, partSize int) func(int) [][]byte {
	return func(player int) (messages [][]byte) {
		for part := range slices.Chunk(shared, partSize) {
			messages = append(messages, slices.Concat(payload(player, 1+player%4), part, payload(-player, player%9)))
		}
		return messages
	}
}

func TestSharedBytesCrossOnce(t *testing.T) {
	const players, ownBytes = 100, 40 // ownBytes is for each message, with its record and reference
	for name, c := range map[string]struct{ size, partSize int }{
		"in one batch":     {1000, 1000},
		"in many batches":  {15_000, 15_000},
		"in several turns": {100_000, 4 << 10},
	} {
		t.Run(name, func(t *testing.T) {
			onBus(t, func(b *bus) {
				frames := framesOf(payload(1000, c.size), c.partSize)
				crossed := b.tick(b.crowd(players), frames)
				require.Less(b, crossed, c.size*3/2+players*len(frames(0))*ownBytes)
			})
		})
	}
}

func TestEachPlayerGetsExactlyItsOwnBytes(t *testing.T) {
	onBus(t, func(b *bus) {
		random := rand.New(rand.NewPCG(1, 2))
		c := b.crowd(24)
		for tick := range 30 {
			world := payload(tick, 1+random.IntN(90_000))
			views := make([][][]byte, len(c.players))
			for i := range views {
				for range random.IntN(3) {
					view := bytes.Clone(world[random.IntN(len(world)):])
					view[random.IntN(len(view))] = byte(i)
					views[i] = append(views[i], view)
				}
			}
			b.tick(c, func(i int) [][]byte { return views[i] })
		}
	})
}

func TestBytesThatNobodySharesGoAsTheyAre(t *testing.T) {
	onBus(t, func(b *bus) {
		c := b.crowd(10)
		b.sentTo(gatewayID)
		for i, l := range c.atRoom {
			require.NoError(b, l.Send(payload(i, 1000)))
		}
		time.Sleep(hold)
		require.NotContains(b, kindsIn(b, b.sentTo(gatewayID)), kindPacked)
	})
}

func kindsIn(b *bus, sent []parcel) (kinds []kind) {
	require.NotEmpty(b, sent)
	for _, p := range sent {
		_, records, err := parseBatch(p.bytes)
		require.NoError(b, err)
		require.NoError(b, eachRecord(records, func(k kind, _ uint64, _ []byte) error {
			kinds = append(kinds, k)
			return nil
		}))
	}
	return kinds
}

// A gateway of the first release would skip a packed record, and its players' streams would have a hole.
func TestNothingIsPackedForAGatewayThatHasNotOfferedToUnpack(t *testing.T) {
	onBus(t, func(b *bus) {
		b.setFate(func(p parcel) ([]time.Duration, error) {
			if at := bytes.Index(p.bytes[fixedHeader:], appendRecord(nil, kindUnpacks, 0, nil)); p.to == roomID && p.offset == 0 {
				p.bytes[fixedHeader+at] = 200 // a kind that means nothing
			}
			return intact(p)
		})
		require.Greater(b, b.tick(b.crowd(10), framesOf(payload(1, 1000), 1000)), 10*1000)
	})
}

func packed(flags byte, records []byte) []byte {
	return appendRecord(nil, kindPacked, 0, append([]byte{flags}, s2.Encode(nil, records)...))
}

func TestMalformedPackedRecordEndsTheTrunk(t *testing.T) {
	padding := record(200, make([]byte, minPacked))
	for cause, records := range map[string][]byte{
		"no flags":       appendRecord(nil, kindPacked, 0, nil),
		"unknown ones":   packed(4, padding),
		"corrupt":        appendRecord(nil, kindPacked, 0, []byte{0, 0x80, 0x02, 1, 1}),
		"holds 3 bytes":  packed(0, record(200, nil)),
		"not kept":       slices.Concat(packed(keepsTail, padding), packed(0, padding), packed(usesTail, padding)),
		"inside another": packed(0, slices.Concat(padding, packed(0, padding))),
		"truncated (":    packed(0, padding[:minPacked]),
		"over 100 bytes": packed(0, record(kindLast, make([]byte, minPacked))),

		fmt.Sprint("holds ", MaxBatch+1): packed(0, make([]byte, MaxBatch+1)),
	} {
		t.Run(cause, func(t *testing.T) {
			onBus(t, func(b *bus) {
				atGateway, atRoom := b.dial(arena, tiny, nil), b.accept()
				b.deliver(gatewayID, next(atGateway, records))
				require.ErrorContains(b, errors.Join(b.takeReports()...), cause)
				b.expectEnd(ErrBroken, time.Second, atGateway, atRoom)
			})
		})
	}
}

// What a body unpacks to never depends on what the scratch memory held, which was another trunk's records.
func FuzzUnpack(f *testing.F) {
	earlier := bytes.Repeat(payload(1, 200), 2)
	p := packer{allowed: true}
	first := p.pack(new([]byte), earlier, true, true)
	f.Add(first)
	f.Add(p.pack(new([]byte), slices.Concat(payload(2, 9), earlier), true, true))
	f.Fuzz(func(t *testing.T, body []byte) {
		unpackOver := func(stale byte) []byte {
			var u unpacker
			_, err := u.unpack(new([]byte), first)
			require.NoError(t, err)
			records, err := u.unpack(new(bytes.Repeat([]byte{stale}, 4<<10)), body)
			if err != nil {
				return nil
			}
			require.LessOrEqual(t, len(records), MaxBatch)
			return records
		}
		require.Equal(t, unpackOver(0x55), unpackOver(0xaa))
	})
}

func FuzzPackedRecordsComeBack(f *testing.F) {
	f.Add(payload(1, 300), payload(2, 100), uint8(3))
	f.Fuzz(func(t *testing.T, shared, own []byte, copies uint8) {
		p := packer{allowed: true}
		var u unpacker
		var packing, unpacking []byte
		for _, records := range [][]byte{bytes.Repeat(shared, int(copies)), slices.Concat(own, shared), own, slices.Concat(shared, shared)} {
			records = records[:min(len(records), MaxBatch)]
			if body := p.pack(&packing, records, true, true); body != nil {
				got, err := u.unpack(&unpacking, body)
				require.NoError(t, err)
				require.Equal(t, records, got)
			}
		}
	})
}
