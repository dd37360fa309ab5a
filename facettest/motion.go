package facettest

import (
	"bytes"
	"reflect"
	"time"

	"github.com/facet/facet/internal/core/store"
	"github.com/facet/facet/internal/schema/catalog"
)

// motion follows the server's values that some client has wrong, to tell one that never arrives
// from one that never rests.
type motion map[place]sample

type place struct {
	entity store.Entity
	id     store.Key
}

type sample struct {
	encoded []byte
	changed time.Time // zero until it does
}

// hint notes the server's value, and returns advice if that has changed in the last second.
func (m motion) hint(entry *catalog.Entry, e store.Entity, id store.Key, v reflect.Value) string {
	encoded, err := entry.Codec.Append(nil, v)
	if err != nil { // the difference says so already
		return ""
	}
	last, known := m[place{e, id}]
	if known && !bytes.Equal(encoded, last.encoded) {
		last.changed = time.Now()
	}
	m[place{e, id}] = sample{encoded, last.changed}
	if time.Since(last.changed) > time.Second {
		return ""
	}
	return " (still changing on the server: stop the rule that writes it before Converge)"
}
