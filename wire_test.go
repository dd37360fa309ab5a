package facet_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/internal/envelope"
	format "github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

// recorder lists what a client's link carries on its stream.
type recorder struct {
	transport.Conn
	lines     *[]string
	handshake []byte
}

func (r recorder) Send(msg []byte) error {
	line := strings.Replace(fmt.Sprintf("up % x", msg), fmt.Sprintf("% x", format.AppendBlob(nil, r.handshake)), "HANDSHAKE", 1)
	*r.lines = append(*r.lines, line)
	return r.Conn.Send(msg)
}

func (r recorder) Receive(ctx context.Context) (transport.Message, error) {
	msg, err := r.Conn.Receive(ctx)
	if err == nil && !msg.Datagram {
		line := fmt.Sprintf("down % x", msg.Data)
		records, _ := envelope.ParsePacket(msg.Data) // a goodbye has none
		for kind, body := range records.All() {
			if kind == envelope.Frame { // its epoch is random
				line = strings.Replace(line, fmt.Sprintf("% x", format.AppendBlob(nil, body)), "FRAME", 1)
			}
		}
		*r.lines = append(*r.lines, line)
	}
	return msg, err
}

func TestTheWirePageShowsTheBytesThatAreSent(t *testing.T) {
	doc, err := os.ReadFile("docs/wire-net.md")
	require.NoError(t, err)
	var want []string
	for _, m := range regexp.MustCompile(`(?m)^(up|down) +([^#\n]*[^#\s])`).FindAllStringSubmatch(string(doc), -1) {
		want = append(want, m[1]+" "+strings.Join(strings.Fields(m[2]), " "))
	}
	inLab(t, func(l *lab) {
		l.schema = schema.Must(schema.Share(score, schema.Once, schema.OwnerWritable), say.Entry(), ask.Entry())
		srv, ann := l.serve(facet.Config{}), l.offline(facet.Config{})
		srv.OnJoin(func(p *facet.Player) {
			if p.Name() == "ann" {
				require.NoError(l, srv.Server().SetOwner(srv.spawn(nil), p.ID()))
			}
		})
		facet.Validate(srv.Net, score, func(w facet.Write[int32]) (int32, error) { return min(w.New, 5), nil })
		say.Handle(srv.Net, func(*facet.Player, string) {})
		ask.Handle(srv.Net, func(_ *facet.Player, _ string, reply func(string, error)) { reply("ok", nil) })
		var got []string
		agreed := helloFor(srv).Handshake
		require.NoError(l, ann.BeginConnect(func(ctx context.Context, addr, _ string) (transport.Conn, error) {
			conn, err := ann.Dial(ctx, addr, "")
			return recorder{conn, &got, agreed}, err
		}, facet.Join{Name: "ann", Hello: []byte{7}}))
		l.run(100 * time.Millisecond)
		for e := range score.All(ann.View()) {
			score.Set(ann.View(), e, 9)
		}
		require.NoError(l, say.Send(ann.Net, "hi"))
		require.NoError(l, ask.Send(ann.Net, "go", func(string, error) {}))
		l.run(100 * time.Millisecond)
		l.join("bo").Disconnect()
		l.run(1100 * time.Millisecond)
		require.NoError(l, srv.player(ann).Redirect(facet.Redirect{Addr: "b:1", Fingerprint: "f", Room: "r", Hello: []byte{8}}))
		l.step()
		require.Equal(l, strings.Join(want, "\n"), strings.Join(got, "\n"))
	})
}

func TestWhatALaterReleaseMayAddIsSkipped(t *testing.T) {
	optional := packet(envelope.FirstOptional, []byte("new"))
	inLab(t, func(l *lab) {
		srv := l.serve(facet.Config{})
		hello := helloFor(srv)
		later := l.greet(append(hello.Append(nil), "more"...))
		later.send(envelope.AppendRecord(optional, envelope.Message, append(numbers(sayNumber), "\xa2hi"...)))
		require.NoError(l, later.conn.SendDatagram(optional))
		l.step()
		require.Equal(l, []string{"hi"}, srv.heard)
		require.Zero(l, srv.Stats().Refused)

		ann := l.join("ann")
		ann.Conn.Spoil = func(m *transport.Message) {
			if m.Data[0] == envelope.PacketKind {
				m.Data = slices.Concat(optional, m.Data[1:], optional[1:])
			}
		}
		srv.spawn(nil)
		require.NoError(l, say.Broadcast(srv.Net, "hello"))
		l.settle()
		require.Equal(l, []string{"hello"}, ann.said)
		require.Equal(l, 1, ann.View().Len())

		ann.Conn.Forged = []transport.Message{{Data: packet(envelope.FirstOptional-1, nil)}}
		l.step()
		require.ErrorContains(l, ann.gone, "unknown kind 127")
	})
}

func TestAReasonOfALaterReleaseEndsTheConnection(t *testing.T) {
	inLab(t, func(l *lab) {
		l.serve(facet.Config{ResumeGrace: time.Minute})
		ann := l.join("ann")
		ann.Conn.Forged = []transport.Message{{Data: (&envelope.Goodbye{Reason: 200, Text: "new"}).Append(nil)}}
		l.step()
		require.EqualError(l, ann.gone, `reason 200: "new"`)
	})
}
