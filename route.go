package facet

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/schema/description"
	"github.com/facet/facet/internal/schema/manifest"
	"github.com/facet/facet/internal/schema/spec"
	"github.com/facet/facet/internal/session"
	"github.com/facet/facet/internal/session/clientside"
	"github.com/facet/facet/internal/session/pace"
	"github.com/facet/facet/internal/session/serverside"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/transport"
)

// Direction is who may send a message or a request. The receiver enforces it.
type Direction uint8

// The directions.
const (
	ToServer Direction = 1 << iota
	ToClients
	BothWays = ToServer | ToClients
)

// largestDatagram leaves room for the packet's and the record's own bytes.
const largestDatagram = transport.MaxDatagram - 16

// route is the declaration of a message or a request, with what is wrong with it.
type route struct {
	session.Route
	err error
}

func newRoute(kind, name string, direction Direction, options []Option, types ...reflect.Type) *route {
	r := &route{Route: session.Route{Direction: session.Direction(direction), Limit: pace.Limit{Rate: 100, Burst: 200}, Timeout: 10 * time.Second}}
	for _, t := range types {
		r.Codecs = append(r.Codecs, codec.Default(t))
	}
	for i, o := range options {
		if o == nil {
			r.err = fmt.Errorf("option %d is nil", i)
		} else {
			o.apply(r)
		}
	}
	most, usual := session.LargestMessage, 64<<10
	if r.Unreliable {
		most, usual = largestDatagram, largestDatagram
	}
	r.MaxSize = cmp.Or(r.MaxSize, usual)
	switch {
	case direction < ToServer || direction > BothWays:
		r.err = errors.New("its direction is not ToServer, ToClients or BothWays")
	case r.MaxSize < 0 || r.MaxSize > most:
		r.err = fmt.Errorf("MaxSize is not from 1 to %d", most)
	case !(r.Limit.Rate > 0) || r.Limit.Burst < 1 || r.Timeout <= 0:
		r.err = errors.New("its Rate and Timeout must be above 0")
	case r.Unreliable && r.IsRequest():
		r.err = errors.New("a request cannot be unreliable")
	}
	properties := []description.Term{r.Direction.Describe()}
	for i, c := range r.Codecs {
		r.err = cmp.Or(r.err, c.Err())
		properties = append(properties, description.New([...]string{"codec", "reply codec"}[i], c.Description))
	}
	if r.Unreliable {
		properties = append(properties, description.New("unreliable"))
	}
	r.Declaration = spec.Declaration{Item: manifest.Item{Kind: kind, Name: name, Properties: properties, Hints: r.Declaration.Hints}, Owner: &r.Route}
	return r
}

func (r *route) entry() schema.Entry {
	if r.err != nil {
		return schema.Entry(spec.NewEntry(spec.Share{}, nil, spec.Fault(schema.ErrInvalid, r.Declaration.Name, r.err)))
	}
	return schema.Entry(spec.NewEntry(spec.Share{}, &r.Declaration, nil))
}

// find returns a route's place in this Net, if it may go in this direction.
func (n *Net) find(r *route, direction Direction) (session.Numbered, error) {
	if n.closed {
		return session.Numbered{}, ErrClosed
	}
	return n.routes.Find(&r.Route, session.Direction(direction))
}

// findDownward is find for what the server is about to send.
func (n *Net) findDownward(r *route) (session.Numbered, error) {
	found, err := n.find(r, ToClients)
	if err == nil && !n.IsServer() {
		err = fmt.Errorf("%w: a client cannot send %v to players", ErrMisuse, r)
	}
	return found, err
}

// handle adds a handler on the server's side, and receive one on the client's.
func (n *Net) handle(r *route, fn func(from *Player, v reflect.Value, answer *session.Answer)) (cancel func()) {
	found, err := n.find(r, ToServer)
	if err != nil {
		n.report(err)
		return func() {}
	}
	return n.server.Handle(found, func(from *serverside.Player, v reflect.Value, answer *session.Answer) {
		fn(n.players[from.ID], v, answer)
	})
}

func (n *Net) receive(r *route, fn clientside.Handler) (cancel func()) {
	found, err := n.find(r, ToClients)
	if err != nil {
		n.report(err)
		return func() {}
	}
	return n.client.Handle(found, fn)
}

// reflected returns v as the sides take it, and valueOf turns that back.
func reflected[T any](v T) reflect.Value { return reflect.ValueOf(&v).Elem() }

func valueOf[T any](v reflect.Value) T { return *v.Addr().Interface().(*T) }
