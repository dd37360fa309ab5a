package server

import (
	"encoding/binary"
	"math"
)

// version is one encoding of a kept value. Its data holds until the next rebind.
type version struct {
	seq     uint64 // the first sequence number at which the value was this
	data    []byte
	earlier link
}

// link is where the version before another is, among those that were replaced at the other's seq.
// It is the offset plus 1, or 0 for none.
type link uint32

// shortValue is the most bytes that a latest holds in itself, which saves a cache miss.
const shortValue = 19

// latest is the newest version of a kept value. Its zero value has none.
type latest struct {
	seq     uint64
	long    *[]byte // the data, if size is over shortValue
	earlier link
	size    uint8
	short   [shortValue]byte
}

// Empty reports whether there is no version.
func (l *latest) Empty() bool { return l.seq == 0 }

// Clear drops every version.
func (l *latest) Clear() {
	l.seq = 0
	l.earlier = 0
}

// keptBytes is the largest buffer that outlives its value, for the row's next one.
const keptBytes = 256

// release is Clear for a value that is gone.
func (l *latest) release() {
	l.Clear()
	if l.long != nil && cap(*l.long) > keptBytes {
		l.long = nil
		l.size = 0
	}
}

func (l *latest) data() []byte {
	if l.size <= shortValue {
		return l.short[:l.size]
	}
	return *l.long
}

// read makes v the newest version.
func (l *latest) read(v *version) {
	v.seq = l.seq
	v.data = l.data()
	v.earlier = l.earlier
}

// set copies data in as the version of seq.
func (l *latest) set(seq uint64, data []byte) {
	l.seq = seq
	l.size = uint8(min(len(data), shortValue+1))
	if len(data) <= shortValue {
		copy(l.short[:], data)
		return
	}
	if l.long == nil {
		l.long = new([]byte)
	}
	*l.long = append((*l.long)[:0], data...)
}

// pastSpan is for how many sequence numbers a replaced version is kept, at most.
const pastSpan = 128

// A replaced version is stored as its seq, its link, the length of its data, and the data.
const (
	linkAt   = 8
	lengthAt = 12
	dataAt   = 16
)

// past holds the versions that a track's values have had before their latest: the bases of deltas.
// All that were replaced at one sequence number lie in one buffer, in the order of their rows. So a
// write only appends, the recent bases are close together, and old ones expire a buffer at a time.
type past struct {
	replaced *[pastSpan][]byte // by sequence number, as a ring
	// The ring has the sequence numbers above expired, up to newest.
	expired, newest uint64
	spare           [][]byte
	peak            int // about the most bytes that a recent buffer held
}

// replace makes data the version of seq in l, and keeps the one that it replaces. No earlier call had
// a higher seq. Nobody will ask for a value as of a sequence number below needed.
func (p *past) replace(l *latest, seq uint64, data []byte, needed uint64) {
	if !l.Empty() && l.seq != seq {
		if p.newest != seq {
			p.advance(seq, needed)
		}
		l.earlier = p.add(l)
	}
	l.set(seq, data)
}

func (p *past) add(l *latest) link {
	data := l.data()
	buf := &p.replaced[p.newest%pastSpan]
	at := len(*buf)
	if at >= math.MaxInt32 {
		return 0
	}
	grown := binary.LittleEndian.AppendUint64(*buf, l.seq)
	grown = binary.LittleEndian.AppendUint64(grown, uint64(l.earlier)|uint64(len(data))<<32)
	*buf = append(grown, data...)
	return link(at + 1)
}

// advance opens the buffer of seq, in the memory of one that has expired.
func (p *past) advance(seq, needed uint64) {
	if p.replaced == nil {
		p.replaced = new([pastSpan][]byte)
	}
	expired := max(p.expired, needed, seq-min(seq, pastSpan))
	for old := p.expired + 1; old <= min(expired, p.newest); old++ {
		p.recycle(&p.replaced[old%pastSpan])
	}
	p.expired = expired
	p.newest = seq
	if last := len(p.spare) - 1; last >= 0 {
		p.replaced[seq%pastSpan] = p.spare[last]
		p.spare[last] = nil
		p.spare = p.spare[:last]
	}
}

// recycle empties a buffer, and keeps its memory unless a burst long ago made it so large.
func (p *past) recycle(buf *[]byte) {
	if *buf == nil {
		return
	}
	p.peak = max(len(*buf), p.peak-p.peak/64)
	if cap(*buf) <= max(trimFloor, 4*p.peak) {
		p.spare = append(p.spare, (*buf)[:0])
	}
	*buf = nil
}

// stepBack turns v into the version that it replaced, if that was after the sequence number horizon.
// Otherwise v becomes no version, whose seq is 0.
func (p *past) stepBack(v *version, horizon uint64) {
	if v.earlier == 0 || v.seq <= max(horizon, p.expired) {
		v.seq = 0
		return
	}
	stored := p.replaced[v.seq%pastSpan][v.earlier-1:]
	head := (*[dataAt]byte)(stored)
	v.seq = binary.LittleEndian.Uint64(head[:])
	v.earlier = link(binary.LittleEndian.Uint32(head[linkAt:]))
	v.data = stored[dataAt:][:binary.LittleEndian.Uint32(head[lengthAt:])]
}

// rewind steps each of versions back to the one that held at seq. They all take one step before any
// takes the next, so that their cache misses overlap.
func (p *past) rewind(versions []version, seq, horizon uint64) {
	for stepped := true; stepped; {
		stepped = false
		for i := range versions {
			if v := &versions[i]; v.seq > seq {
				p.stepBack(v, horizon)
				stepped = true
			}
		}
	}
}
