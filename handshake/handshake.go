// Package handshake checks that a server and a client agree on their schema.
//
// One end sends the [Info] from its GenerateHandshake, and the other passes it to its
// VerifyHandshake. They compare the protocol number, names, field layouts, traits, codecs,
// preprocessors, deltas, writability, custom ids, and a game's messages, kinds and input. They do not
// compare modes or filters, which only the server needs, nor the names of Go types,
// nor schema.Formerly and schema.Required. Where schemas differ, a client can adapt: see its AdaptTo.
package handshake

import (
	"errors"
	"fmt"

	"github.com/facet/facet/internal/schema/manifest"
)

var (
	// ErrMismatch is wrapped by every [*MismatchError].
	ErrMismatch = errors.New("handshake: the schemas differ")
	// ErrMalformed is wrapped by the errors of [Info.UnmarshalBinary].
	ErrMalformed = errors.New("handshake: malformed")
	// ErrTooLarge is wrapped by the errors of [Info.MarshalBinary].
	ErrTooLarge = errors.New("handshake: too large")
)

// Info describes one replicator's schema. It is immutable, so copies may be shared. The zero Info
// matches no replicator.
//
// It holds at most 16,384 entries, with names of 1 KiB, in 512 KiB. schema.New refuses a schema that is
// over that.
type Info manifest.Manifest

// Protocol returns the number of the wire format that the replicator speaks.
func (i Info) Protocol() int { return int(manifest.Manifest(i).Protocol()) }

// MarshalBinary returns the bytes to send. Schemas that agree give the same bytes on every
// platform, so a hash of them can name a schema.
func (i Info) MarshalBinary() ([]byte, error) {
	data, err := manifest.Manifest(i).Marshal()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrTooLarge, err)
	}
	return data, nil
}

// MarshalWithHints is MarshalBinary followed by what schema.Formerly and schema.Required say. Send
// this to a client that will call AdaptTo, since an older client cannot otherwise know of a rename.
// A client built before those options existed can read it only if the schema uses neither.
func (i Info) MarshalWithHints() ([]byte, error) {
	data, err := manifest.Manifest(i).MarshalWithHints()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrTooLarge, err)
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary or MarshalWithHints wrote. It is safe on untrusted bytes, does not retain
// them, and leaves i as it was after an error. A handshake from another protocol is not an error
// here, but a difference for [Info.Verify] to report.
func (i *Info) UnmarshalBinary(data []byte) error {
	m, err := manifest.Unmarshal(data)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	*i = Info(m)
	return nil
}

// Verify returns nil if peer agrees with i, and otherwise a [*MismatchError].
func (i Info) Verify(peer Info) error {
	found := manifest.Manifest(i).Compare(manifest.Manifest(peer))
	if len(found) == 0 {
		return nil
	}
	differences := make([]Difference, len(found))
	for n, d := range found {
		differences[n] = Difference(d)
	}
	return &MismatchError{differences}
}
