package trunk

import (
	"cmp"
	"errors"
	"fmt"
)

// A delivery is the scratch memory of Deliver.
type delivery struct {
	unpacked  []byte
	unflushed []*Lane // those whose players the batch in hand had something for
}

// Deliver handles a message from the bus, which it does not keep. Calls come one at a time.
func (e *Endpoint) Deliver(msg []byte) {
	e.Counts.MessagesReceived.Add(1)
	e.Counts.BytesReceived.Add(uint64(len(msg)))
	for more := true; more; more = len(msg) > 0 {
		var batch []byte
		batch, msg = cutBatch(msg)
		e.deliver(batch)
		e.delivery.flush()
	}
	if e.isGateway() {
		e.pump.hear()
	}
}

func (e *Endpoint) deliver(batch []byte) {
	h, records, err := parseBatch(batch)
	if err != nil {
		e.cfg.Report(err)
		return
	}
	why := h.ending.err()
	if why == nil && e.disowns(h.lease) {
		why = ErrDisowned
	}
	switch t := e.find(h, why == nil); {
	case t == nil:
		why = cmp.Or(why, ErrBroken)
	case why != nil:
		t.stop(why)
	default:
		why = t.receive(h, records)
	}
	if why != nil && h.ending == carryOn { // an ending is never answered, or two would echo for ever
		e.sendEnding(why, h.from, h.trunk, h.lease)
	}
	if errors.Is(why, errMalformed) {
		e.cfg.Report(fmt.Errorf("from %v: %w", h.from, why))
	}
}

// find returns the trunk that a batch belongs to or starts, or nil.
func (e *Endpoint) find(h header, mayStart bool) *trunk {
	e.mu.Lock()
	defer e.mu.Unlock()
	t := e.trunks[h.trunk]
	if t == nil && mayStart && h.offset == 0 && !e.isGateway() && !e.closed && !e.ended.Contains(h.trunk) {
		t = e.startTrunk(h.trunk, h.from, h.lease)
	}
	if t == nil || t.peer != h.from || t.lease != h.lease {
		return nil
	}
	return t
}
