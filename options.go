package facet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/facet/facet/internal/schema/codec"
	"github.com/facet/facet/internal/session/pace"
	"github.com/facet/facet/serdes"
)

// Option is a setting of a message or a request: the result of a function here.
type Option interface{ apply(r *route) }

type option func(r *route)

func (o option) apply(r *route) { o(r) }

// Unreliable sends a message at once, as one datagram, which may be lost, repeated or reordered.
func Unreliable() Option { return option(func(r *route) { r.Unreliable = true }) }

// Rate limits how many a player may send in a second, and at once. The default is 100 and 200. A
// client's own Net refuses more. The server allows twice the burst, since a network bunches
// messages, and drops and counts the rest.
func Rate(perSecond float64, burst int) Option {
	return option(func(r *route) { r.Limit = pace.Limit{Rate: perSecond, Burst: float64(burst)} })
}

// MaxSize limits the encoded bytes, to at most 512 KiB. The default is 64 KiB, or what fits a datagram.
func MaxSize(bytes int) Option { return option(func(r *route) { r.MaxSize = bytes }) }

// ReplyTimeout is how long a request waits for its reply; 10 s by default.
func ReplyTimeout(d time.Duration) Option { return option(func(r *route) { r.Timeout = d }) }

// Serdes names the codec of a message, or of a request's question or reply, whichever has its type.
func Serdes(c serdes.AnyCodec) Option {
	return option(func(r *route) {
		given, err := codec.Unwrap(c)
		fits := false
		for i, old := range r.Codecs {
			if err == nil && old.Type == given.Type {
				r.Codecs[i] = given
				fits = true
			}
		}
		if !fits {
			r.err = cmp.Or(err, fmt.Errorf("the codec is not for %v", r.Codecs[0].Type))
		}
	})
}

// Formerly lists the earlier names of a message or a request, as schema.Formerly does a component's.
func Formerly(names ...string) Option {
	names = slices.Clone(names)
	return option(func(r *route) { r.err = cmp.Or(r.err, r.Declaration.Rename(names)) })
}

// FieldFormerly lists the earlier names of one of the own fields of a message, or of a request's question.
func FieldFormerly(field string, names ...string) Option {
	names = slices.Clone(names)
	return option(func(r *route) { r.err = cmp.Or(r.err, r.Declaration.RenameField(r.Codecs[0].Type, field, names)) })
}
