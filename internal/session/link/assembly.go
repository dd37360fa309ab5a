package link

import (
	"errors"
	"fmt"

	"github.com/facet/facet/internal/wire"
)

// ErrOverLimit is wrapped by Unwrap's error for a message that is larger than Settings.MaxMessage.
var ErrOverLimit = errors.New("a message is over the limit")

func overLimit(limit int) error { return fmt.Errorf("%w of %d bytes", ErrOverLimit, limit) }

// assembly is a message of which some parts have come.
type assembly struct {
	data    []byte
	missing uint64 // bytes; 0 between messages
}

// add takes the body of a part, and returns the message once it is whole.
func (a *assembly) add(body []byte, limit int) (msg []byte, whole bool, err error) {
	r := wire.NewReader(body)
	after := r.Uvarint()
	part := r.Rest()
	switch size := uint64(len(part)); {
	case size == 0:
		return nil, false, errors.New("a part of a message is empty")
	case a.missing == 0 && (after > uint64(limit) || after+size > uint64(limit)):
		return nil, false, overLimit(limit)
	case a.missing > 0 && (size > a.missing || after != a.missing-size):
		return nil, false, errors.New("a part of a message does not follow the one before")
	}
	a.missing = after
	a.makeRoom(len(part))
	a.data = append(a.data, part...)
	if after > 0 {
		return nil, false, nil
	}
	msg = a.data
	a.data = nil
	return msg, true, nil
}

// makeRoom at most doubles the memory, so that it follows the bytes that have come and not the size
// that the peer claims.
func (a *assembly) makeRoom(n int) {
	if needed := len(a.data) + n; needed > cap(a.data) {
		a.data = append(make([]byte, 0, needed+min(needed, int(a.missing))), a.data...)
	}
}
