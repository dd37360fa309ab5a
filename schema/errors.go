package schema

import (
	"errors"

	"github.com/facet/facet/internal/schema/spec"
)

// The errors that [New] wraps, as do the calls that change one replicator's codecs and custom ids.
var (
	// ErrInvalid is a bad id, a bad option, or options that contradict each other.
	ErrInvalid = spec.ErrInvalid
	// ErrCodec is a type that would not arrive intact, or a codec or preprocessor that does not fit.
	ErrCodec = spec.ErrCodec
	// ErrDuplicate is a name that is used twice.
	ErrDuplicate = errors.New("schema: duplicate name")
	// ErrNotShared is an id that the schema does not have.
	ErrNotShared = errors.New("schema: not shared")
	// ErrFrozen is a change that comes after the replicator's first handshake or buffer.
	ErrFrozen = errors.New("schema: too late to change, after a handshake or a buffer")
)
