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
	"github.com/facet/facet/internal/session/pace"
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

const (
	largestMessage  = 512 << 10
	largestDatagram = transport.MaxDatagram - 16 // less the packet's and the record's own bytes
)

// route is the declaration of a message or a request.
type route struct {
	declaration spec.Declaration
	direction   Direction
	codecs      []*codec.Codec // a request's second is its reply's
	unreliable  bool
	limit       pace.Limit
	maxSize     int
	timeout     time.Duration
	err         error
}

func (r *route) String() string { return fmt.Sprintf("%s %q", r.declaration.Kind, r.declaration.Name) }

func (r *route) isRequest() bool { return len(r.codecs) == 2 }

func newRoute(kind, name string, direction Direction, options []Option, types ...reflect.Type) *route {
	r := &route{direction: direction, limit: pace.Limit{Rate: 100, Burst: 200}, timeout: 10 * time.Second}
	for _, t := range types {
		r.codecs = append(r.codecs, codec.Default(t))
	}
	for i, o := range options {
		if o == nil {
			r.err = fmt.Errorf("option %d is nil", i)
		} else {
			o.apply(r)
		}
	}
	most, usual := largestMessage, 64<<10
	if r.unreliable {
		most, usual = largestDatagram, largestDatagram
	}
	r.maxSize = cmp.Or(r.maxSize, usual)
	switch {
	case direction < ToServer || direction > BothWays:
		r.err = errors.New("its direction is not ToServer, ToClients or BothWays")
	case r.maxSize < 0 || r.maxSize > most:
		r.err = fmt.Errorf("MaxSize is not from 1 to %d", most)
	case !(r.limit.Rate > 0) || r.limit.Burst < 1 || r.timeout <= 0:
		r.err = errors.New("its Rate and Timeout must be above 0")
	case r.unreliable && r.isRequest():
		r.err = errors.New("a request cannot be unreliable")
	}
	properties := []description.Term{description.New("direction", description.New(nameOf(direction, "", "to server", "to clients", "both ways")))}
	for i, c := range r.codecs {
		r.err = cmp.Or(r.err, c.Err())
		properties = append(properties, description.New([...]string{"codec", "reply codec"}[i], c.Term))
	}
	if r.unreliable {
		properties = append(properties, description.New("unreliable"))
	}
	r.declaration = spec.Declaration{Item: manifest.Item{Kind: kind, Name: name, Properties: properties}, Owner: r}
	return r
}

func (r *route) entry() schema.Entry {
	if r.err != nil {
		return schema.Entry(spec.NewEntry(spec.Share{}, nil, spec.Fault(schema.ErrInvalid, r.declaration.Name, r.err)))
	}
	return schema.Entry(spec.NewEntry(spec.Share{}, &r.declaration, nil))
}

// encode appends a value: the message or question, or with 1 the reply.
func encode[T any](dst []byte, r *route, which int, v T) ([]byte, error) {
	out, err := r.codecs[which].AppendBare(dst, reflect.ValueOf(&v).Elem())
	switch {
	case err != nil:
		return nil, fmt.Errorf("facet: %v: %w", r, err)
	case len(out)-len(dst) > r.maxSize:
		return nil, fmt.Errorf("%w: %v has %d bytes, and its limit is %d", ErrTooLarge, r, len(out)-len(dst), r.maxSize)
	}
	return out, nil
}
