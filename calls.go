package facet

import (
	"slices"
	"time"

	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/wire"
)

// maxCalls bounds the requests that wait for replies on one link.
const maxCalls = 1024

type call struct {
	number   uint64
	deadline time.Time
	done     func(reply []byte, err error)
}

// calls holds the requests that one end has asked.
type calls struct {
	open []call
	last uint64
}

// end ends the calls that match, one at a time, since done may make others.
func (cs *calls) end(match func(call) bool, reply []byte, err error) {
	for i := slices.IndexFunc(cs.open, match); i >= 0; i = slices.IndexFunc(cs.open, match) {
		done := cs.open[i].done
		cs.open = slices.Delete(cs.open, i, i+1)
		done(reply, err)
	}
}

func (cs *calls) fail(err error) { cs.end(func(call) bool { return true }, nil, err) }

func (cs *calls) expire(now time.Time) {
	cs.end(func(c call) bool { return !now.Before(c.deadline) }, nil, ErrNoReply)
}

// reply reports whether the record was well formed. One that comes too late is ignored.
func (cs *calls) reply(body []byte) bool {
	r := wire.NewReader(body)
	number, reason, data := r.Uvarint(), Reason(r.Byte()), r.Rest()
	if r.Err() != nil {
		return false
	}
	var err error
	if reason != 0 {
		err = &Error{reason, envelope.Clip(string(data))}
	}
	cs.end(func(c call) bool { return c.number == number }, data, err)
	return true
}
