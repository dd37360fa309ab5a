package clientside

import (
	"errors"

	"github.com/facet/facet/client"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session"
)

// awaitsSchema reports whether the server may still send its handshake on this link.
func (s *Side) awaitsSchema() bool {
	return s.remote != nil && s.tool == nil && s.cfg.Version != 0 && !s.welcomed && !s.adapted
}

// receiveSchema adapts to a server of another schema and tells it so, or leaves.
func (s *Side) receiveSchema(data []byte) {
	var server handshake.Info
	err := server.UnmarshalBinary(data)
	if err == nil {
		err = s.adaptTo(server)
	}
	if mismatch, ok := errors.AsType[*handshake.MismatchError](err); ok {
		s.lose(session.Mismatch.With(envelope.Clip(mismatch.Between("client", "server"))))
		return
	}
	if err != nil {
		s.lose(session.Mismatch.With("the server's handshake: " + err.Error()))
		return
	}
	s.adapted = true
	answer := envelope.AppendRecord([]byte{envelope.PacketKind}, envelope.Adapted, s.lacks().Append(nil))
	_ = s.link.SendNow(s.loop.Now, answer) // the next poll reports a failure
	s.link.Flush(s.loop.Now)
}

// undoAdapting runs at a welcome. A server that has sent no handshake has the client's own schema.
func (s *Side) undoAdapting() error {
	if s.adapted || s.tool != nil || s.inside.Adapter == nil {
		return nil
	}
	return s.adaptTo(s.client.GenerateHandshake())
}

// adaptTo has the view, messages, writes and prediction all use a server's numbers and bytes.
func (s *Side) adaptTo(server handshake.Info) error {
	if err := s.client.AdaptTo(server); err != nil {
		return err
	}
	s.serverRoutes = nil
	if adapter := s.inside.Adapter; adapter != nil {
		s.serverRoutes = s.cfg.Routes.AdaptTo(adapter, client.ErrBadValue)
	}
	if s.timeline != nil {
		s.timeline.Adapt()
	}
	return s.writer.adapt()
}

func (s *Side) lacks() envelope.Lacks {
	if s.serverRoutes == nil {
		return envelope.Lacks{}
	}
	inputs := s.inside.Adapter.Peers("input")
	return envelope.Lacks{
		Routes: s.serverRoutes.Unreceivable(),
		Inputs: envelope.MaskOf(len(inputs), func(n int) bool { return inputs[n].Local == nil }),
	}
}

// parse reads a message or a request, and gives it the client's own number.
func (s *Side) parse(kind envelope.Kind, body []byte, datagram bool) (session.Incoming, bool) {
	if s.serverRoutes == nil {
		return s.cfg.Routes.Parse(kind, body, datagram)
	}
	in, ok := s.serverRoutes.Parse(kind, body, datagram)
	if ok {
		in.Number = s.serverRoutes.OwnNumber(in.Number)
	}
	return in, ok
}

// onServer returns a route as the server numbers and encodes it.
func (s *Side) onServer(own session.Numbered) (session.Numbered, error) {
	if s.serverRoutes == nil || !s.welcomed {
		return own, nil
	}
	return s.serverRoutes.ForSending(own)
}
