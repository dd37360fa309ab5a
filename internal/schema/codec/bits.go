package codec

// bitWriter appends numbers of up to 32 bits, lowest bit first.
type bitWriter struct {
	dst     []byte
	pending uint64
	count   int // bits in pending; under 8 between calls
}

func (w *bitWriter) put(code uint64, bits int) {
	w.pending |= code << w.count
	w.count += bits
	for ; w.count >= 8; w.count -= 8 {
		w.dst = append(w.dst, byte(w.pending))
		w.pending >>= 8
	}
}

// finish pads the last byte with zeros.
func (w *bitWriter) finish() []byte {
	if w.count > 0 {
		return append(w.dst, byte(w.pending))
	}
	return w.dst
}

// bitReader reads what a bitWriter wrote, from bytes that are known to be enough.
type bitReader struct {
	src     []byte
	pending uint64
	count   int
}

func (r *bitReader) take(bits int) uint64 {
	for ; r.count < bits; r.count += 8 {
		r.pending |= uint64(r.src[0]) << r.count
		r.src = r.src[1:]
	}
	code := r.pending & (1<<bits - 1)
	r.pending >>= bits
	r.count -= bits
	return code
}

// finish returns the bytes after the last one read.
func (r *bitReader) finish() ([]byte, error) {
	if r.pending != 0 {
		return nil, errPadding
	}
	return r.src, nil
}
