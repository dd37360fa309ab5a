package clientside

import (
	"fmt"
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/session/pace"
	"github.com/facet/facet/transport"
)

// report is what the client tells the server of how datagrams arrive.
type report struct {
	newest, told     uint64 // sequence numbers
	newestAt, toldAt time.Time
}

func (r *report) note(seq uint64, now time.Time) {
	if seq > r.newest {
		r.newest = seq
		r.newestAt = now
	}
}

// appendIfDue appends a report record to records, if it is time for one.
func (r *report) appendIfDue(records []byte, now time.Time, received uint64) []byte {
	if r.newest == r.told || now.Sub(r.toldAt) < pace.ReportEvery {
		return records
	}
	r.told = r.newest
	r.toldAt = now
	var room [32]byte
	body := envelope.AppendNumbers(room[:0], r.newest, uint64(now.Sub(r.newestAt).Milliseconds()), received)
	return envelope.AppendRecord(records, envelope.Report, body)
}

func (s *Side) sendInputs(body []byte) {
	s.upstream = envelope.AppendRecord(s.upstream, envelope.Timeline, body)
	s.flushUpstream()
}

// flushUpstream sends acknowledgements, the report and input in one datagram, since packets are
// what a server pays for.
func (s *Side) flushUpstream() {
	for ack := range s.client.CollectUpstream() {
		s.upstream = envelope.AppendRecord(s.upstream, envelope.Ack, ack)
	}
	s.upstream = s.report.appendIfDue(s.upstream, s.loop.Now, s.link.Received())
	if len(s.upstream) == 0 {
		return
	}
	packet := append(s.scratch.Take(), envelope.PacketKind)
	packet = append(packet, s.upstream...)
	s.scratch.Keep(packet)
	s.upstream = s.upstream[:0]
	_ = s.link.SendDatagram(s.loop.Now, packet) // it may be lost
}

// sendRecord sends a reliable packet of one record.
func (s *Side) sendRecord(kind envelope.Kind, body []byte) error {
	packet := append(s.scratch.Take(), envelope.PacketKind)
	packet = envelope.AppendRecord(packet, kind, body)
	s.scratch.Keep(packet)
	return s.sendPacket(packet)
}

// sendPacket sends a reliable packet, at the pace that the server allows.
func (s *Side) sendPacket(packet []byte) error {
	if waiting := s.link.Waiting(); waiting > 0 && waiting+len(packet) > s.cfg.MaxWaiting {
		return fmt.Errorf("%w: %d bytes are waiting for the server", transport.ErrBacklog, waiting)
	}
	return s.link.Send(s.loop.Now, packet)
}

// lastCollect and sendWrite make the Side the writer's channel.
func (s *Side) lastCollect() uint64 { return s.asOf }

func (s *Side) sendWrite(body []byte) error { return s.sendRecord(envelope.Write, body) }
