package facet

import (
	"fmt"
	"reflect"
	"time"

	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/core/hooks"
	"github.com/facet/facet/internal/envelope"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/session/pace"
	"github.com/facet/facet/internal/wire"
	"github.com/facet/facet/schema"
)

// handler gets a decoded message or request. from is nil on a client, and call 0 for a message.
type handler func(from *Player, call uint64, v reflect.Value)

// binding is a route in one Net.
type binding struct {
	*route
	number   int
	handlers [2]hooks.List[handler] // by the direction that they receive, less 1
	missed   bool                   // OnError has been told that the server has no handler
}

type routes struct {
	list    []*binding // by number
	byRoute map[*route]*binding
}

func (rs *routes) init(declarations []*spec.Declaration) {
	rs.byRoute = map[*route]*binding{}
	for _, d := range declarations {
		if r, ok := d.Owner.(*route); ok {
			b := &binding{route: r, number: len(rs.list)}
			rs.list, rs.byRoute[r] = append(rs.list, b), b
		}
	}
}

// bind returns r's binding, if r may go in this direction.
func (n *Net) bind(r *route, direction Direction) (*binding, error) {
	switch b := n.routes.byRoute[r]; {
	case n.closed:
		return nil, ErrClosed
	case b == nil:
		return nil, fmt.Errorf("facet: %v: %w: add its Entry", r, schema.ErrNotShared)
	case r.direction&direction == 0:
		return nil, fmt.Errorf("%w: %v does not go in that direction", ErrMisuse, r)
	default:
		return b, nil
	}
}

func (n *Net) handle(r *route, direction Direction, fn handler) (cancel func()) {
	b, err := n.bind(r, direction)
	if n.report(err); err != nil {
		return func() {}
	}
	return b.handlers[direction-1].Add(fn)
}

func (b *binding) allow(buckets *[]pace.Bucket, now time.Time, bursts float64) bool {
	*buckets = bitset.Extend(*buckets, b.number+1)
	return (*buckets)[b.number].Take(now, pace.Limit{Rate: b.limit.Rate, Burst: bursts * b.limit.Burst}, 1)
}

// deliver handles a message or a request from a player, or with nil from the server. It reports
// whether that was well formed.
func (n *Net) deliver(from *Player, kind envelope.Kind, body []byte, datagram bool) bool {
	r := wire.NewReader(body)
	number, call := r.Uvarint(), uint64(0)
	if kind == envelope.Request {
		call = r.Uvarint()
	}
	if r.Err() != nil || number >= uint64(len(n.routes.list)) {
		return false
	}
	b, direction, refused := n.routes.list[number], ToClients, &n.host.stats.Refused
	if from != nil {
		direction = ToServer
	}
	switch {
	case b.isRequest() != (kind == envelope.Request) || b.isRequest() && call == 0 || b.unreliable != datagram:
		return false
	case b.direction&direction == 0:
		refused.Direction++
		return true
	case from != nil && !b.allow(&from.rates, n.now, 2):
		refused.Rate++
		n.refuseCall(from, call, &Error{Reason: Flooding})
		return true
	}
	v := reflect.New(b.codecs[0].Type).Elem()
	err := ErrTooLarge
	if from == nil || r.Len() <= b.maxSize {
		err = b.codecs[0].DecodeBare(r.Rest(), v)
	}
	switch handlers := &b.handlers[direction-1]; {
	case err != nil && from != nil:
		refused.Malformed++
		n.refuseCall(from, call, &Error{Reason: Malformed})
	case err != nil:
		n.report(fmt.Errorf("facet: %v from the server: %w", b.route, err))
		n.refuseCall(from, call, &Error{Reason: Malformed})
	case handlers.Empty() && call == 0:
		if from != nil && from.expectsRules() && !b.missed { // once, or a client could fill the log
			b.missed = true
			n.report(fmt.Errorf("%w: a player sent %v, and the server has no handler for it: call its Handle", ErrMisuse, b.route))
		}
	case handlers.Empty():
		n.refuseCall(from, call, &Error{Internal, "nothing handles this request"})
	default:
		for fn := range handlers.All() {
			if fn(from, call, v); call != 0 {
				break // a request has one reply
			}
		}
	}
	return true
}
