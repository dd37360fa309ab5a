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

const (
	// maxInputEvery is the most ticks between two packets of inputs. A packet holds 16 ticks, so each
	// input still travels three times.
	maxInputEvery = 5
	// maxAckWait is the longest that acknowledgements and reports wait for inputs to travel with.
	maxAckWait = 100 * time.Millisecond
)

// InputPacer is what package predict asks of a Side before it sends inputs.
type InputPacer interface {
	// InputEvery returns how many ticks of inputs go in one packet.
	InputEvery() int
}

// InputEvery implements InputPacer. The Net's own server has no packets to save.
func (s *Side) InputEvery() int {
	if s.remote == nil || s.cfg.InputRate == 0 {
		return 1
	}
	return max(1, min(s.rates.Tick/s.cfg.InputRate, maxInputEvery))
}

// expectsInputs reports whether a packet of inputs will soon go to a server elsewhere.
func (s *Side) expectsInputs() bool {
	interval := time.Duration(s.InputEvery()) * s.rates.Step()
	return s.remote != nil && s.loop.Now.Sub(s.inputsAt) < min(2*interval, maxAckWait)
}

// sendInputs does nothing with an empty body, which means that the inputs wait for a later tick.
func (s *Side) sendInputs(body []byte) {
	if len(body) == 0 {
		return
	}
	s.inputsAt = s.loop.Now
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
