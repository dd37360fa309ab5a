package server

import (
	"math/bits"
	"slices"

	"github.com/facet/facet/filter"
	"github.com/facet/facet/internal/core/bitset"
	"github.com/facet/facet/internal/wire"
)

// span is a chunk's place in a buffer.
type span struct{ start, end int }

func (c span) size() int { return c.end - c.start }

// route is one entry in a player's list of chunks.
type route struct {
	start, end uint32
	next       int32
}

// parcel is what one player gets from a collect.
type parcel struct {
	takes int32 // its list of narrow chunks
	skips int32 // its list of the wide chunks that leave it out, last first
	alone bool  // it gets no wide chunk
	full  bool  // its frame is a full state
}

// outbox holds a collect's chunks, and puts each player's frame together with as little copying
// as it can. Wide chunks, which are for all players but a few, stay in place in one buffer while
// the header and the narrow chunks are rewritten around them.
type outbox struct {
	wide, narrow []byte
	routes       []route
	runs         runs
	parcels      []parcel // by slot
	due          []uint64 // the slots that have not had their turn
	special      []uint64 // those that have a parcel
	skipped      bool     // some player skips a wide chunk

	// frame has room for a header, then the wide chunks: twice over if skipped is set. Sections
	// may come in any order, so all but one chunk are then a window that starts just after it.
	frame   []byte
	covered [2]span // what the last header and tail overwrote
	// apart is for frames that are no window, and holds apartOf while they are all narrow chunks.
	apart         []byte
	apartOf, list []span

	stamp  wire.Header // what all of the collect's headers have in common
	header []byte
	after  uint64 // the After in header
	headed bool   // header has been copied into frame
}

func (o *outbox) reset(slots int, stamp wire.Header) {
	o.stamp = stamp
	o.wide = o.wide[:0]
	o.narrow = o.narrow[:0]
	o.apartOf = o.apartOf[:0]
	o.routes = append(o.routes[:0], route{})
	o.runs.words = o.runs.words[:0]
	o.parcels = bitset.Extend(o.parcels, slots)
	o.due = bitset.Extend(o.due, (slots+63)/64)
	o.special = bitset.Extend(o.special[:0], len(o.due))
	o.skipped = false
	o.covered = [2]span{}
	o.after = 0
}

func (o *outbox) push(head *int32, chunk span) {
	o.routes = append(o.routes, route{uint32(chunk.start), uint32(chunk.end), *head})
	*head = int32(len(o.routes) - 1)
}

// route notes a wide chunk by the synced players that it leaves out, and a narrow one by those
// that it is for.
func (o *outbox) route(chunk span, players bitset.Players, synced []uint64) {
	if isCrowd(players) {
		o.routeInRuns(chunk, players.Listed, synced)
		return
	}
	routes := o.routes
	added := route{start: uint32(chunk.start), end: uint32(chunk.end)}
	for _, w := range players.Listed {
		set := w.Bits & synced[w.Key]
		o.special[w.Key] |= set
		for ; set != 0; set &= set - 1 {
			p := &o.parcels[int(w.Key)<<6|bits.TrailingZeros64(set)]
			head := &p.takes
			if players.Open {
				head = &p.skips
				o.skipped = true
			}
			added.next = *head
			*head = int32(len(routes))
			routes = append(routes, added)
		}
	}
	o.routes = routes
}

// alone gives the player in slot a frame of only the narrow chunks that are then pushed for it.
func (o *outbox) alone(slot uint32, full bool) *parcel {
	o.special[slot>>6] |= 1 << (slot & 63)
	o.parcels[slot] = parcel{alone: true, full: full}
	return &o.parcels[slot]
}

// seal finishes the routes, and makes everyone with a parcel due.
func (o *outbox) seal() {
	o.endAllRuns()
	for i, set := range o.special {
		o.due[i] |= set
	}
}

func (o *outbox) cancel(slot uint32) {
	if int(slot) < len(o.parcels) {
		o.due[slot>>6] &^= 1 << (slot & 63)
		o.parcels[slot] = parcel{}
	}
}

func (o *outbox) eachDue(fn func(slot uint32)) {
	for i, set := range o.due {
		for ; set != 0; set &= set - 1 {
			fn(uint32(i<<6 | bits.TrailingZeros64(set)))
		}
	}
}

// fanOut yields the frame of each player of r that is due.
func (o *outbox) fanOut(r *roster, yield func(filter.Player, []byte) bool) {
	seq := o.stamp.Seq
	o.frame = append(bitset.Extend(o.frame[:0], wire.MaxHeader), o.wide...)
	if o.skipped {
		o.frame = append(o.frame, o.wide...)
	}
	// Those who get just the wide chunks go first, so that neither loop has a branch to mispredict.
	var plain []byte
	for i, special := range o.special {
		for o.due[i]&^special != 0 { // the loop's body may clear bits
			bit := bits.TrailingZeros64(o.due[i] &^ special)
			o.due[i] &^= 1 << (bit & 63)
			p := &r.players[i<<6|bit]
			if plain == nil || p.last != o.after {
				plain = o.assemble(parcel{}, p.last)
			}
			p.last = seq
			if !yield(p.id, plain) {
				return
			}
		}
	}
	for i := range o.due {
		for o.due[i] != 0 {
			slot := i<<6 | bits.TrailingZeros64(o.due[i])
			o.due[i] &= o.due[i] - 1
			p, own := &r.players[slot], o.parcels[slot]
			o.parcels[slot] = parcel{}
			if frame := o.assemble(own, p.last); frame != nil {
				p.last = seq
				if !yield(p.id, frame) {
					return
				}
			}
		}
	}
}

// assemble returns a player's frame, or nil if it would say nothing.
func (o *outbox) assemble(p parcel, after uint64) []byte {
	if after != o.after || p.full {
		header := o.stamp
		header.After = after
		if p.full {
			header.Kind = wire.Restart
			header.After = 0
		}
		o.header = header.Append(o.header[:0])
		o.after = header.After
		o.headed = false
	}
	if p.alone || o.routes[p.skips].next != 0 {
		return o.assembleApart(p)
	}
	if o.skipped {
		o.uncover()
	}
	skip := o.routes[p.skips]
	start := wire.MaxHeader + int(skip.end)
	end := wire.MaxHeader + int(skip.start) + len(o.wide)
	if start == end && p.takes == 0 {
		return nil
	}
	frame := o.frame[:end]
	for r := &o.routes[p.takes]; r != &o.routes[0]; r = &o.routes[r.next] {
		if chunk := o.narrow[r.start:r.end]; o.skipped {
			frame = append(frame, chunk...)
		} else {
			frame = appendChunk(frame, chunk)
		}
	}
	frame = append(frame, wire.End)
	if cap(frame) > cap(o.frame) { // it grew, and left the rest behind
		o.frame = append(frame, o.frame[min(len(frame), len(o.frame)):]...)
		frame = o.frame[:len(frame)]
	}
	o.covered = [2]span{{start - len(o.header), start}, {end, len(frame)}}
	if o.skipped || !o.headed {
		copy(frame[start-len(o.header):], o.header)
		o.headed = true
	}
	return slices.Clip(frame[start-len(o.header):])
}

// appendChunk is append, but may overwrite some of dst's capacity beyond the result. Most chunks
// are short, and a copy of one fixed size has no branch to mispredict.
func appendChunk(dst, chunk []byte) []byte {
	const short = 128
	at := len(dst)
	if len(chunk) > short || min(cap(chunk), cap(dst)-at) < short {
		return append(dst, chunk...)
	}
	copy(dst[at:at+short], chunk[:short])
	return dst[:at+len(chunk)]
}

// uncover restores the wide chunks where the last frame's header and tail lay.
func (o *outbox) uncover() {
	n := len(o.wide)
	for _, c := range o.covered {
		for at, end := max(c.start-wire.MaxHeader, 0), min(c.end-wire.MaxHeader, 2*n); at < end; {
			from := at
			if from >= n {
				from -= n
			}
			at += copy(o.frame[wire.MaxHeader+at:wire.MaxHeader+end], o.wide[from:])
		}
	}
}

func (o *outbox) assembleApart(p parcel) []byte {
	o.list = o.list[:0]
	for r := p.takes; r != 0; r = o.routes[r].next {
		o.list = append(o.list, span{int(o.routes[r].start), int(o.routes[r].end)})
	}
	// A crowd of joiners with the same view shares one frame.
	if !p.alone || len(o.list) == 0 || !slices.Equal(o.list, o.apartOf) {
		o.apart = bitset.Extend(o.apart[:0], wire.MaxHeader)
		o.apartOf = o.apartOf[:0]
		if p.alone {
			o.apartOf = append(o.apartOf, o.list...)
		} else {
			end := len(o.wide)
			for r := p.skips; r != 0; r = o.routes[r].next {
				o.apart = append(o.apart, o.wide[o.routes[r].end:end]...)
				end = int(o.routes[r].start)
			}
			o.apart = append(o.apart, o.wide[:end]...)
		}
		for _, c := range o.list {
			o.apart = append(o.apart, o.narrow[c.start:c.end]...)
		}
		o.apart = append(o.apart, wire.End)
	}
	if len(o.apart) == wire.MaxHeader+1 && !p.full {
		return nil
	}
	start := wire.MaxHeader - len(o.header)
	copy(o.apart[start:], o.header)
	return slices.Clip(o.apart[start:])
}
