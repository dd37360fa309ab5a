package directory

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/facet/facet/cluster/internal/trunk"
)

// A catalogue is the rooms' entries, indexed so that matching never looks through them all.
type catalogue struct {
	entries map[string]stamped[Room]       // by key
	vacant  map[string]map[string]struct{} // by pool, the keys of rooms that may have a seat
	loads   map[trunk.ID]Load              // without their Server
	numbers map[string][]int               // by pool, those in names of its form, in order
}

func newCatalogue() catalogue {
	return catalogue{map[string]stamped[Room]{}, map[string]map[string]struct{}{}, map[trunk.ID]Load{}, map[string][]int{}}
}

func (c catalogue) put(key string, s stamped[Room]) {
	room := s.entry
	if old, ok := c.entries[key]; ok {
		c.unindex(key, old.entry)
	} else {
		c.setNumber(room.Name, true)
	}
	c.entries[key] = s
	c.weigh(room, +1)
	if room.Pool != "" && (room.Lease == 0 || room.Players+room.Seats < room.Capacity) {
		if c.vacant[room.Pool] == nil {
			c.vacant[room.Pool] = map[string]struct{}{}
		}
		c.vacant[room.Pool][key] = struct{}{}
	}
}

func (c catalogue) remove(key string) {
	if old, ok := c.entries[key]; ok {
		c.unindex(key, old.entry)
		c.setNumber(old.entry.Name, false)
		delete(c.entries, key)
	}
}

func (c catalogue) prune(before time.Time) {
	for key, s := range c.entries {
		if s.written.Before(before) {
			c.remove(key)
		}
	}
}

func (c catalogue) unindex(key string, room Room) {
	c.weigh(room, -1)
	delete(c.vacant[room.Pool], key)
	if len(c.vacant[room.Pool]) == 0 {
		delete(c.vacant, room.Pool)
	}
}

func (c catalogue) weigh(room Room, sign int) {
	load := c.loads[room.Server]
	load.Rooms += sign
	load.Players += sign * (room.Players + room.Seats)
	c.loads[room.Server] = load
	if load.Rooms == 0 {
		delete(c.loads, room.Server)
	}
}

// PoolName returns the name of a pool's room.
func PoolName(pool string, number int) string { return pool + "-" + strconv.Itoa(number) }

// setNumber notes that the number in a name such as "duel-3" is taken or free. It goes by the name alone,
// since a room that is in no pool may have a name of that form.
func (c catalogue) setNumber(name string, taken bool) {
	hyphen := strings.LastIndexByte(name, '-')
	pool := name[:max(hyphen, 0)]
	number, err := strconv.Atoi(name[hyphen+1:])
	if err != nil || PoolName(pool, number) != name {
		return
	}
	numbers := c.numbers[pool]
	switch i, found := slices.BinarySearch(numbers, number); {
	case taken && !found:
		numbers = slices.Insert(numbers, i, number)
	case !taken && found:
		numbers = slices.Delete(numbers, i, i+1)
	}
	c.numbers[pool] = numbers
	if len(numbers) == 0 {
		delete(c.numbers, pool)
	}
}

func (c catalogue) freeNumber(pool string, least int) int {
	start, _ := slices.BinarySearch(c.numbers[pool], least)
	rest := c.numbers[pool][start:]
	return least + sort.Search(len(rest), func(i int) bool { return rest[i] > least+i })
}
