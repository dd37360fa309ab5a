package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/transport"
)

// A client has answerTimeout to answer the server's handshake, and a second more for each slowestLink bytes of it.
const (
	answerTimeout = 10 * time.Second
	slowestLink   = 4 << 10
)

// checkVersion refuses a game's client that is below Config.OldestVersion.
func (g *Gate) checkVersion(a Applicant) *session.Error {
	if a.Tool || a.Version >= g.cfg.OldestVersion {
		return nil
	}
	return session.Mismatch.With(fmt.Sprintf("the client has version %d, and the server takes none below %d", a.Version, g.cfg.OldestVersion))
}

// schemaPacket returns the packet that gives a client the server's handshake.
func (g *Gate) schemaPacket() ([]byte, error) {
	data, err := g.handshake.MarshalWithHints()
	if err != nil {
		return nil, err
	}
	return envelope.AppendRecord([]byte{envelope.PacketKind}, envelope.Schema, data), nil
}

// awaitAdapting sends an admitted client the server's handshake, and waits for it to adapt or to leave. The
// client is not in line meanwhile, so it holds up nobody.
func (g *Gate) awaitAdapting(ctx context.Context, e *Entrant) *session.Error {
	packet, err := g.schema()
	if err == nil {
		err = e.Conn.Send(packet)
	}
	if errors.Is(err, transport.ErrTooLarge) || packet == nil {
		return session.Mismatch.With("the schemas differ, and the server's is too large to send")
	}
	if err != nil {
		return session.Because(session.LinkLost)
	}
	transport.Flush(e.Conn)

	// As a waiter it gets heartbeats, and the player that it resumes is kept.
	g.locked(func() { g.asking[e] = waiter{time.Now(), func(error) {}} })
	defer g.locked(func() { delete(g.asking, e) })
	ctx, cancel := context.WithTimeout(ctx, answerTimeout+time.Duration(len(packet)/slowestLink)*time.Second)
	defer cancel()
	answer, err := e.Conn.Receive(ctx)
	switch {
	case errors.Is(err, context.Canceled):
		return session.Because(session.Shutdown)
	case err != nil:
		return session.LinkLost.With("no answer came to the server's handshake")
	}
	return g.readAnswer(e, answer)
}

func (g *Gate) readAnswer(e *Entrant, answer transport.Message) *session.Error {
	body, ok := envelope.Sole(answer.Data, envelope.Adapted)
	lacks, err := envelope.ParseLacks(body)
	longest := len(manifest.Manifest(g.handshake).Items())/8 + 1
	if answer.Datagram || !ok || err != nil || max(len(lacks.Routes), len(lacks.Inputs)) > longest {
		return session.Malformed.With("the answer to the server's handshake")
	}
	e.Lacks = lacks
	return nil
}
