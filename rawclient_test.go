package facet_test

import (
	"context"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/envelope"
	format "github.com/facet/facet/internal/wire"
	"github.com/facet/facet/transport"
)

// raw is a hand-made client, which sends whatever a test likes.
type raw struct {
	lab      *lab
	conn     transport.Conn
	greeting envelope.Greeting
	goodbye  *facet.Error
	stream   [][]byte // all that it has read of it
}

func (l *lab) dialRaw() *raw {
	conn, err := l.Listener("").Dial(l.Context(), "", "")
	require.NoError(l, err)
	r := &raw{lab: l, conn: conn}
	l.raws = append(l.raws, r)
	return r
}

// helloFor returns a hello that srv admits.
func helloFor(srv *peer) envelope.Hello {
	agreed, err := srv.Server().GenerateHandshake().MarshalBinary()
	require.NoError(srv.lab, err)
	return envelope.Hello{Protocol: format.Protocol, Name: "raw", Handshake: agreed}
}

// greet sends a first message, and waits for the answer.
func (l *lab) greet(first []byte) *raw {
	l.Helper()
	r := l.dialRaw()
	r.send(first)
	l.until(func() bool { return r.read().goodbye != nil || r.greeting.Player != 0 })
	return r
}

func (l *lab) joinRaw(srv *peer, token envelope.Token) *raw {
	l.Helper()
	hello := helloFor(srv)
	hello.Token = token
	return l.greet(hello.Append(nil))
}

func (r *raw) send(msg []byte) { require.NoError(r.lab, r.conn.Send(msg)) }

func packet(kind envelope.Kind, body []byte) []byte {
	return envelope.AppendRecord([]byte{envelope.PacketKind}, kind, body)
}

func numbers(n ...uint64) []byte { return envelope.AppendNumbers(nil, n...) }

// read takes all that has arrived.
func (r *raw) read() *raw {
	polling, cancel := context.WithCancel(context.Background())
	cancel()
	for {
		msg, err := r.conn.Receive(polling)
		if err != nil {
			return r
		}
		if !msg.Datagram {
			r.stream = append(r.stream, msg.Data)
		}
		if bye, err := envelope.ParseGoodbye(msg.Data); err == nil {
			r.goodbye = &facet.Error{Reason: facet.Reason(bye.Reason), Text: bye.Text}
		}
		records, _ := envelope.ParsePacket(msg.Data) // a bare frame has none
		for kind, body := range records.All() {
			if kind == envelope.Welcome {
				r.greeting, err = envelope.ParseGreeting(body)
				require.NoError(r.lab, err)
			}
		}
	}
}

// reason returns why the server has sent it away, or 0.
func (r *raw) reason() facet.Reason {
	if r.read().goodbye == nil {
		return 0
	}
	return r.goodbye.Reason
}
