package cluster

import (
	"slices"
	"time"
)

// seatTime is how long a seat is held for a player who has not arrived. It is as long as a client
// waits for an answer.
const seatTime = 10 * time.Second

// seats holds the time at which each of a room's seats was booked, the oldest first. A seat names no
// player: whoever joins next takes the oldest.
type seats []time.Time

func (s *seats) book() { *s = append(*s, time.Now()) }

// fill gives the oldest seat, if there is one, to a player who has joined.
func (s *seats) fill() { *s = (*s)[min(1, len(*s)):] }

// lapse frees the seats that are older than seatTime, but keeps one of them for each client that has
// arrived and is waiting to join. In a crowd, that wait can be much longer than seatTime.
func (s *seats) lapse(waiting func() int) {
	old := 0
	for old < len(*s) && time.Since((*s)[old]) > seatTime {
		old++
	}
	if old > 0 {
		kept := min(old, waiting())
		*s = slices.Delete(*s, 0, old-kept)
	}
}
