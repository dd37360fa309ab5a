package session

import (
	"fmt"
	"reflect"

	"github.com/facet/facet/internal/envelope"
)

// Asker is the other end of the link that a request came over.
type Asker interface {
	// Present reports whether that same link is still open. A later one numbers its calls afresh.
	Present() bool
	// SendReply sends the body of a reply record, and reports whether there was room for it.
	SendReply(body []byte) bool
}

// Answer is the one reply that a request is owed. A message has the nil Answer.
type Answer struct {
	loop  *Loop
	asker Asker
	route *Route
	call  uint64
	given bool
}

// NewAnswer returns the Answer to a request.
func NewAnswer(loop *Loop, asker Asker, in Incoming) *Answer {
	return &Answer{loop: loop, asker: asker, route: in.Route, call: in.Call}
}

// Give replies with v, or with what the asker may learn of an error from the game's code. Only the
// first call counts.
func (a *Answer) Give(v reflect.Value, err error) {
	if a.given || !a.asker.Present() {
		return
	}
	a.given = true
	var body []byte
	if err == nil {
		body, err = a.route.encode(envelope.AppendNumbers(nil, a.call, 0), a.route.Codecs[1], v)
	}
	if err == nil {
		if !a.asker.SendReply(body) {
			a.Refuse(Busy.With("too many messages were waiting"))
		}
		return
	}
	why, deliberate := PublicPart(err)
	if !deliberate {
		a.loop.Report(fmt.Errorf("facet: replying to %v: %w", a.route, err))
	}
	a.Refuse(why)
}

// Refuse replies with an error, unless a is nil. If there is no room even for that, the asker times out.
func (a *Answer) Refuse(why *Error) {
	if a != nil && a.asker.Present() {
		body := envelope.AppendNumbers(nil, a.call, uint64(why.Reason))
		a.asker.SendReply(append(body, envelope.Clip(why.Text)...))
	}
}
