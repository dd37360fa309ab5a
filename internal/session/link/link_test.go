package link_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/link"
	"github.com/facet/facet/transport"
)

var now = time.Unix(1, 0)

func pair(store *link.Store) (sender, receiver *link.Link) {
	a, b := transport.Pipe()
	s := link.Settings{Totals: new(link.Totals), Store: store, MaxMessage: 8 << 20}
	ends := [2]link.Link{link.New(a, now, s), link.New(b, now, s)}
	ends[0].Learn(envelope.Pacing)
	ends[1].Learn(envelope.Pacing)
	return &ends[0], &ends[1]
}

func drain(t *testing.T, sender, receiver *link.Link) (messages [][]byte) {
	for {
		sender.Pump(now)
		msg, ok, err := receiver.Poll(now)
		require.NoError(t, err)
		if !ok {
			return messages
		}
		data, whole, err := receiver.Unwrap(msg.Data)
		require.NoError(t, err)
		if whole {
			messages = append(messages, data)
		}
	}
}

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func TestMessagesOfAnySizeArriveWholeAndInOrder(t *testing.T) {
	store, random := new(link.Store), rand.New(rand.NewPCG(1, 1))
	sender, receiver := pair(store)
	common := noise(0, 2<<20)
	var sent [][]byte
	for i := range byte(60) {
		msg := slices.Concat(noise(i, 1+random.IntN(3)), common[:len(common)>>random.IntN(3)>>random.IntN(12)], noise(i, random.IntN(2)<<random.IntN(17)))
		require.NoError(t, sender.Send(now, msg))
		sent = append(sent, msg)
	}
	require.True(t, slices.EqualFunc(sent, drain(t, sender, receiver), bytes.Equal))
	require.Zero(t, store.Held())
}

func TestAWorldThatManyAreSentIsKeptOnce(t *testing.T) {
	world := noise(0, 4<<20)
	for name, frame := range map[string]func(own []byte) []byte{
		"private things first": func(own []byte) []byte { return slices.Concat(own, world) },
		"private things last":  func(own []byte) []byte { return slices.Concat(world, own) },
	} {
		store := new(link.Store)
		var checks []func()
		for i := range byte(10) {
			sender, receiver := pair(store)
			msg := frame(noise(i, 100*int(i)))
			require.NoError(t, sender.Send(now, msg))
			checks = append(checks, func() { require.True(t, bytes.Equal(msg, drain(t, sender, receiver)[0])) })
		}
		require.Less(t, store.Held(), len(world)+100<<10, name)
		for _, check := range checks {
			check()
		}
		require.Zero(t, store.Held())
	}
}

func TestClosingFreesWhatWasWaiting(t *testing.T) {
	store := new(link.Store)
	sender, _ := pair(store)
	require.NoError(t, sender.Send(now, noise(0, 3<<20)))
	require.NotZero(t, store.Held())
	sender.Close(0, "")
	require.Zero(t, store.Held())
}

func TestBadPartsAreErrors(t *testing.T) {
	part := func(size, after int) []byte { return envelope.AppendPart(nil, make([]byte, size), after) }
	for want, parts := range map[string][][]byte{
		"empty":           {part(0, 5)},
		"over the limit":  {part(1, 8<<20)},
		"does not follow": {part(1, 5), part(1, 5)},
		"the one before":  {part(1, 5), part(6, 0)},
	} {
		_, receiver := pair(new(link.Store))
		var err error
		for _, p := range parts {
			require.NoError(t, err)
			_, _, err = receiver.Unwrap(p)
		}
		require.ErrorContains(t, err, want)
	}
}
