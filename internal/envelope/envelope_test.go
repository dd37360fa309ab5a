package envelope_test

import (
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/envelope"
)

func FuzzHello(f *testing.F) {
	for _, protocol := range []uint32{1, 2} {
		f.Add((&envelope.Hello{Protocol: protocol, Room: "r", Name: "n", Value: []byte("v"), Token: envelope.Token{1}, Handshake: []byte("h")}).Append(nil))
	}
	f.Fuzz(func(t *testing.T, msg []byte) {
		if h, err := envelope.ParseHello(msg); err == nil {
			require.LessOrEqual(t, max(len(h.Name), len(h.Room)), envelope.MaxName)
			again, err := envelope.ParseHello(h.Append(nil))
			require.NoError(t, err)
			require.Equal(t, h, again)
		}
	})
}

func FuzzGoodbye(f *testing.F) {
	f.Add((&envelope.Goodbye{Reason: 13, Text: "t", Addr: "a", Fingerprint: "f", Room: "r", Value: []byte("v")}).Append(nil))
	f.Fuzz(func(t *testing.T, msg []byte) {
		if g, err := envelope.ParseGoodbye(msg); err == nil {
			again, err := envelope.ParseGoodbye(g.Append(nil))
			require.NoError(t, err)
			g.Text = envelope.Clip(g.Text)
			require.Equal(t, g, again)
		}
	})
}

func TestAGoodbyeOfALaterProtocolIsReadable(t *testing.T) {
	g, err := envelope.ParseGoodbye(append((&envelope.Goodbye{Reason: 200, Text: "update"}).Append(nil), "more"...))
	require.NoError(t, err)
	require.Equal(t, "update", g.Text)
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	text := envelope.Clip(strings.Repeat("€", envelope.MaxText))
	require.Len(t, text, envelope.MaxText/3*3)
	require.True(t, utf8.ValidString(text))
}

func TestAGreetingWithImpossibleRatesIsRefused(t *testing.T) {
	for _, g := range []envelope.Greeting{
		{Tick: 60, Send: 20, Datagram: 20}, {Player: 1, Send: 1, Datagram: 1}, {Player: 1, Tick: 60, Datagram: 20},
		{Player: 1, Tick: 60, Send: 20, Datagram: 61}, {Player: 1, Tick: 1001, Send: 20, Datagram: 20},
	} {
		g.IdleMillis = 2000
		_, err := envelope.ParseGreeting(g.Append(nil))
		require.Error(t, err, "%+v", g)
	}
}

func TestAGreetingNeedsAnIdleTimeoutAndHoldsTheLongest(t *testing.T) {
	g := envelope.Greeting{Player: 1, Tick: 60, Send: 20, Datagram: 20}
	_, err := envelope.ParseGreeting(g.Append(nil))
	require.ErrorContains(t, err, "idle")

	g.IdleMillis = envelope.Millis(365 * 24 * time.Hour)
	g, err = envelope.ParseGreeting(g.Append(nil))
	require.NoError(t, err)
	require.Equal(t, uint32(math.MaxUint32), g.IdleMillis)
}
