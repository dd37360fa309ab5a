// Package floor runs the benchmark workloads with code specialised to each one:
// flat arrays, no ECS, no filter graph, no checks. A general library cannot beat
// it by much, so it serves as the practical limit. It is also the exact definition
// of each workload, and gives what player 0 must see.
package floor

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

const warmup, ticks = 20, 200

type rng uint32

func (r *rng) pick(n int) int {
	*r = *r*1664525 + 1013904223
	return int(uint64(*r) * uint64(n) >> 32)
}

type state struct {
	rng
	pos    [][3]float32
	health []uint16
	marked []bool
	moved  []int32
}

func newState(n int) *state {
	s := &state{rng: 1, pos: make([][3]float32, n), health: make([]uint16, n), marked: make([]bool, n)}
	for i := range n {
		s.pos[i] = start(i)
		s.health[i] = 100
	}
	return s
}

func start(i int) [3]float32 { return [3]float32{float32(i % 1000), 0, float32(i / 1000)} }

func (s *state) move(count int) {
	s.moved = s.moved[:0]
	for range count {
		e := s.pick(len(s.pos))
		s.pos[e][0] += 0.25
		s.pos[e][2] += 0.5
		if !s.marked[e] {
			s.marked[e] = true
			s.moved = append(s.moved, int32(e))
		}
	}
}

func (s *state) putPos(b []byte, e int32) []byte {
	s.marked[e] = false
	b = binary.AppendUvarint(b, uint64(e))
	for _, f := range s.pos[e] {
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(f))
	}
	return b
}

func (s *state) putAll(b []byte, e int32) []byte {
	return binary.LittleEndian.AppendUint16(s.putPos(b, e), s.health[e])
}

func (s *state) sum(sees, seesHealth func(int) bool) string {
	count := 0
	x := 0.0
	health := 0
	xz := 0.0
	for e := range s.pos {
		if sees(e) {
			count++
			x += float64(s.pos[e][0])
			xz += float64(s.pos[e][0]) * float64(s.pos[e][2])
			if seesHealth(e) {
				health += int(s.health[e])
			}
		}
	}
	return fmt.Sprintf("[%d,%.2f,%d,%.3f]", count, x, health, xz)
}

func all(int) bool { return true }

// A workload returns its tick (which reports bytes per player) and its checksum.
type workload func() (tick func() float64, sum func() string)

func shared(n, moves int) workload {
	return func() (func() float64, func() string) {
		s := newState(n)
		var buf []byte
		return func() float64 {
			s.move(moves)
			buf = buf[:0]
			for _, e := range s.moved {
				buf = s.putPos(buf, e)
			}
			return float64(len(buf))
		}, func() string { return s.sum(all, all) }
	}
}

func private() (func() float64, func() string) {
	s := newState(10_000)
	var buf []byte
	own := make([][]byte, 1000)
	out := make([][]byte, 1000)
	return func() float64 {
		s.move(500)
		buf = buf[:0]
		for _, e := range s.moved {
			buf = s.putPos(buf, e)
		}
		for range 500 {
			e := s.pick(10_000)
			s.health[e] = uint16(s.pick(1000))
			own[e%1000] = binary.LittleEndian.AppendUint16(binary.AppendUvarint(own[e%1000], uint64(e)), s.health[e])
		}
		total := 0
		for p := range own {
			total += len(buf) + len(own[p])
			if len(own[p]) > 0 {
				out[0] = append(append(out[0][:0], buf...), own[p]...)
				own[p] = own[p][:0]
			}
		}
		return float64(total) / 1000
	}, func() string { return s.sum(all, func(e int) bool { return e%1000 == 0 }) }
}

func churn() (func() float64, func() string) {
	s := newState(10_000)
	next := 10_000
	var buf []byte
	return func() float64 {
		buf = buf[:0]
		for range 500 {
			e := int32(next % 10_000)
			s.pos[e] = start(next)
			s.health[e] = 100
			buf = s.putAll(binary.AppendUvarint(buf, uint64(e)), e)
			next++
		}
		return float64(len(buf))
	}, func() string { return s.sum(all, all) }
}

func join() (func() float64, func() string) {
	s := newState(10_000)
	var buf []byte
	return func() float64 {
		buf = buf[:0]
		for e := range int32(10_000) {
			buf = s.putAll(buf, e)
		}
		return float64(len(buf))
	}, func() string { return s.sum(all, all) }
}

func apply() (func() float64, func() string) {
	server, client := newState(10_000), newState(10_000)
	frames := make([][]byte, warmup+ticks)
	for i := range frames {
		server.move(1000)
		for _, e := range server.moved {
			frames[i] = server.putPos(frames[i], e)
		}
	}
	return func() float64 {
		frame := frames[0]
		frames = frames[1:]
		for b := frame; len(b) > 0; {
			e, n := binary.Uvarint(b)
			for axis := range 3 {
				client.pos[e][axis] = math.Float32frombits(binary.LittleEndian.Uint32(b[n+4*axis:]))
			}
			b = b[n+12:]
		}
		return float64(len(frame))
	}, func() string { return client.sum(all, all) }
}

func east(z int) int          { return z&^31 | (z+1)&31 }
func at(z, dx, dy int) int    { return (z>>5+dy)&31<<5 | (z+dx)&31 }
func near(zone, eye int) bool { return (zone-eye+1)&31 < 3 && (zone>>5-eye>>5+1)&31 < 3 }

func zones() (func() float64, func() string) {
	const n, players = 50_000, 500
	s := newState(n)
	zone := make([]int, n)
	members := make([][]int32, 1024)
	for e := range n {
		zone[e] = e % 1024
		members[e%1024] = append(members[e%1024], int32(e))
	}
	eye := make([]int, players)
	for p := range eye {
		eye[p] = s.pick(1024)
	}
	chunk := make([][]byte, 1024)
	out := make([][]byte, players)
	return func() float64 {
		s.move(5000)
		for z := range chunk {
			chunk[z] = chunk[z][:0]
		}
		for _, e := range s.moved {
			chunk[zone[e]] = s.putPos(chunk[zone[e]], e)
		}
		for range 50 {
			e := int32(s.pick(n))
			from, to := zone[e], east(zone[e])
			i := slices.Index(members[from], e)
			members[from] = slices.Delete(members[from], i, i+1)
			members[to] = append(members[to], e)
			zone[e] = to
			chunk[to] = s.putAll(chunk[to], e)
		}
		for p := range out {
			out[p] = out[p][:0]
		}
		for range 5 {
			p := s.pick(players)
			for dy := -1; dy <= 1; dy++ {
				for _, e := range members[at(eye[p], -1, dy)] {
					out[p] = binary.AppendUvarint(out[p], uint64(e))
				}
				for _, e := range members[at(eye[p], 2, dy)] {
					out[p] = s.putAll(out[p], e)
				}
			}
			eye[p] = east(eye[p])
		}
		total := 0
		for p := range out {
			for d := range 9 {
				out[p] = append(out[p], chunk[at(eye[p], d%3-1, d/3-1)]...)
			}
			total += len(out[p])
		}
		return float64(total) / players
	}, func() string { return s.sum(func(e int) bool { return near(zone[e], eye[0]) }, all) }
}

// Workloads holds each workload's set-up by name. Its tick reports bytes per
// player, and that of "apply" runs at most 220 times. Its checksum is player 0's
// view, as "[count,sum of x,sum of health,sum of x times z]".
var Workloads = map[string]workload{
	"broadcast": shared(10_000, 1000), "zones": zones, "private": private,
	"idle": shared(200_000, 10), "churn": churn, "join": join, "apply": apply,
}
