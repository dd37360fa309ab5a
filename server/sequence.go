package server

import "github.com/facet/facet/internal/wire"

// sequence numbers the collects. Every buffer carries its number, which tells a client what is newer.
type sequence struct {
	epoch         uint32
	tick          uint64
	current       uint64 // of the collect or GetFull that is under way, or was last
	lastCollect   uint64 // of the last CollectUpdates
	collectBefore uint64 // of the one before that
}

// next returns the number that dates a change made before the next collect or GetFull begins.
func (q *sequence) next() uint64 { return q.current + 1 }

// header starts a buffer of the collect or GetFull that is under way.
func (q *sequence) header(kind wire.Kind) wire.Header {
	return wire.Header{Kind: kind, Epoch: q.epoch, Seq: q.current, Tick: q.tick}
}
