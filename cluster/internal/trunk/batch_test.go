package trunk

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/transport"
)

var tiny = termsOf(transport.Limits{MaxSend: 100, MaxReceive: 100, Backlog: 200})

// documented returns the batches of docs/wire-cluster.md by name. A line is JSON, or else bytes up to
// two spaces.
func documented(t testing.TB) map[string][]byte {
	page, err := os.ReadFile("../../../docs/wire-cluster.md")
	require.NoError(t, err)
	batches := map[string][]byte{}
	for _, m := range regexp.MustCompile("(?s)```hex (\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		for line := range strings.Lines(m[2]) {
			data := []byte(strings.TrimSpace(line))
			if !bytes.ContainsRune(data, '{') {
				digits, _, _ := strings.Cut(line, "  ")
				data, err = hex.DecodeString(strings.Join(strings.Fields(digits), ""))
				require.NoError(t, err)
			}
			batches[m[1]] = append(batches[m[1]], data...)
		}
	}
	return batches
}

// A failure here is a change of protocol: see version.
func TestTheBytesAreThoseOfTheWirePage(t *testing.T) {
	onBus(t, func(b *bus) {
		sent := map[string][]byte{}
		note := func(name string, to ID) {
			batches := b.sentTo(to)
			require.Len(b, batches, 1, name)
			sent[name] = bytes.Clone(batches[0].bytes)
			binary.LittleEndian.PutUint64(sent[name][10:], 0x0c) // the trunk's number is random
		}
		atGateway := b.dial(arena, tiny, newPlayer(0))
		require.NoError(b, atGateway.Send([]byte("hi")))
		atRoom := b.accept()
		note("open", roomID)

		b.expect(atRoom, []byte("hi"))
		time.Sleep(sweepEvery)
		require.NoError(b, atRoom.SendDatagram([]byte("xy")))
		require.NoError(b, atRoom.Close(7, "bye"))
		atRoom.Flush()
		note("close", gatewayID)

		require.NoError(b, atRoom.Linger(b.within(time.Second)))
		note("gone", roomID)
		time.Sleep(sweepEvery)
		note("idle", roomID)
		require.Equal(b, documented(b), sent)
	})
}

// next returns a batch that continues what l's trunk has received.
func next(l *Lane, records []byte) []byte {
	t := l.t
	t.mu.Lock()
	defer t.mu.Unlock()
	return append(header{from: t.peer, trunk: t.id, lease: t.lease, offset: t.received, ack: t.acked}.append(nil), records...)
}

func record(k kind, body []byte) []byte { return appendRecord(nil, k, 1, body) }

func TestMalformedRecordEndsTheTrunk(t *testing.T) {
	for cause, records := range map[string][]byte{
		"truncated (":      record(kindLast, []byte("cut"))[:4],
		"opened twice":     record(kindOpen, []byte("{}")),
		"JSON":             appendRecord(nil, kindOpen, 2, []byte("{")),
		"over 100 bytes":   slices.Concat(record(kindPart, make([]byte, 100)), record(kindLast, []byte{0})),
		"backlog of 200":   bytes.Repeat(record(kindLast, nil), 201),
		"limit is 1150":    record(kindDatagram, make([]byte, transport.MaxDatagram+1)),
		"never sent":       record(kindCredit, []byte{1, 1, 0}),
		"number over 32 b": record(kindClose, envelope.AppendNumbers(nil, 1<<32)),
	} {
		t.Run(cause, func(t *testing.T) {
			onBus(t, func(b *bus) {
				atGateway, atRoom := b.dial(arena, tiny, nil), b.accept()
				b.deliver(roomID, next(atRoom, records))
				require.ErrorIs(b, atRoom.Send(nil), ErrBroken)
				require.ErrorContains(b, errors.Join(b.takeReports()...), cause)
				b.expectEnd(ErrBroken, time.Second, atGateway)
			})
		})
	}
}

func TestRoomCannotOpenALane(t *testing.T) {
	onBus(t, func(b *bus) {
		atGateway, _ := b.pair(arena)
		b.deliver(gatewayID, next(atGateway, appendRecord(nil, kindOpen, 2, []byte("{}"))))
		require.ErrorContains(b, errors.Join(b.takeReports()...), "a room opened a lane")
	})
}

func TestUnreadableHeaderIsReported(t *testing.T) {
	onBus(t, func(b *bus) {
		good := header{from: gatewayID}.append(nil)
		for _, batch := range [][]byte{nil, good[:len(good)-1], append([]byte{version + 1}, good[1:]...), header{ending: disowned + 1}.append(nil)} {
			b.deliver(roomID, batch)
			require.Len(b, b.takeReports(), 1)
		}
		b.expectNoTrunks()
	})
}

func TestLaterVersionsMayAddRecordsAndNumbers(t *testing.T) {
	onBus(t, func(b *bus) {
		_, atRoom := b.pair(arena)
		b.deliver(roomID, next(atRoom, slices.Concat(record(200, []byte("new")), record(kindCredit, []byte{0, 0, 0, 9}), record(kindLast, []byte("hi")))))
		b.expect(atRoom, []byte("hi"))
	})
}

// Whatever comes, as a batch or as one's records, leaves other trunks alone and nothing behind.
func FuzzDeliver(f *testing.F) {
	for _, batch := range documented(f) {
		_, records, err := parseBatch(batch)
		require.NoError(f, err)
		f.Add(batch)
		f.Add(records)
	}
	opening, err := json.Marshal(Terms{Down: transport.Limits{MaxSend: -1, Backlog: -1}})
	require.NoError(f, err)
	f.Add(slices.Concat(appendRecord(nil, kindOpen, 2, opening), appendRecord(nil, kindCredit, 2, []byte{0, 0, 9})))
	f.Fuzz(func(t *testing.T, data []byte) {
		onBus(t, func(b *bus) {
			atGateway, atRoom := b.dial(arena, tiny, nil), b.accept()
			otherGateway, otherRoom := b.pair(lobby)
			b.deliver(gatewayID, data)
			b.deliver(roomID, data)
			b.deliver(gatewayID, next(atGateway, data))
			b.deliver(roomID, next(atRoom, data))
			b.takeReports()
			b.relay(otherGateway, otherRoom)
			b.relay(otherRoom, otherGateway)
			for _, l := range []*Lane{atGateway, atRoom, otherGateway} {
				require.NoError(b, l.Close(1, ""))
			}
			time.Sleep(silence + beat)
			b.expectNoTrunks()
		})
	})
}
