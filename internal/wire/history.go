package wire

import "slices"

// MaxVersions bounds a History. Beyond it the oldest version goes, and a delta against that one
// is replaced by the whole value.
const MaxVersions = 64

type version struct {
	seq  uint64
	data []byte
}

// History is one value's encodings by sequence number: the bases of its deltas. It reuses the
// memory of the versions that it drops.
type History struct {
	versions []version
	missed   uint64 // the sequence number of the last version that could not be made, or 0
}

// Empty reports whether there is no version.
func (h *History) Empty() bool { return len(h.versions) == 0 }

// Newest returns the last version, of which there must be one.
func (h *History) Newest() []byte { return h.versions[len(h.versions)-1].data }

// At returns the value as of seq.
func (h *History) At(seq uint64) ([]byte, bool) {
	if i := h.upTo(seq); i > 0 && (seq < h.missed || h.versions[i-1].seq >= h.missed) {
		return h.versions[i-1].data, true
	}
	return nil, false
}

// Miss notes that the value changed at seq, to something unknown. At does not take an older version for that one.
func (h *History) Miss(seq uint64) { h.missed = seq }

// upTo counts the versions that are not newer than seq.
func (h *History) upTo(seq uint64) int {
	i := len(h.versions)
	for i > 0 && h.versions[i-1].seq > seq {
		i--
	}
	return i
}

// Add copies data in as the version of seq. It refuses one that is older than all the others,
// which At would mistake for those dropped in between.
func (h *History) Add(seq uint64, data []byte) bool {
	if len(h.versions) == MaxVersions {
		h.drop(1)
	}
	i, n := h.upTo(seq), len(h.versions)
	if i == 0 && n > 0 {
		return false
	}
	if i > 0 && h.versions[i-1].seq == seq {
		h.versions[i-1].data = append(h.versions[i-1].data[:0], data...)
		return true
	}
	h.versions = slices.Grow(h.versions, 1)[:n+1]
	spare := h.versions[n].data
	copy(h.versions[i+1:], h.versions[i:n])
	h.versions[i] = version{seq, append(spare[:0], data...)}
	return true
}

// Forget drops the versions that At needs only for numbers below seq.
func (h *History) Forget(seq uint64) { h.drop(h.upTo(seq) - 1) }

// Clear drops every version.
func (h *History) Clear() {
	h.versions = h.versions[:0]
	h.missed = 0
}

// drop moves the n oldest versions past the end, where Add finds their memory.
func (h *History) drop(n int) {
	if n <= 0 {
		return
	}
	kept := len(h.versions) - n
	for i := range kept {
		h.versions[i], h.versions[i+n] = h.versions[i+n], h.versions[i]
	}
	h.versions = h.versions[:kept]
}

// The memory of at most keptVersions, each of at most keptBytes, outlives a value.
const keptVersions, keptBytes = 4, 256

// Release is Clear for a value that is gone. It keeps only small buffers for the row's next value.
func (h *History) Release() {
	h.Clear()
	if cap(h.versions) > keptVersions || slices.ContainsFunc(h.versions[:cap(h.versions)], func(v version) bool { return cap(v.data) > keptBytes }) {
		h.versions = nil
	}
}
