package directory

import (
	"iter"
	"maps"
	"time"

	"github.com/facet/facet/cluster/internal/trunk"
)

// Load is a server and what it carries.
type Load struct {
	Server
	Rooms, Players int // Players includes seats
}

// live returns the servers that have been heard from lately, and the time before which a room's key
// has expired. The caller holds mu.
func (m *mirror) live() (servers map[trunk.ID]Server, expired time.Time) {
	now := time.Now().Add(m.skew)
	silent, expired := now.Add(-m.d.Silence()), now.Add(-m.d.Lease())
	servers = make(map[trunk.ID]Server, len(m.servers))
	for _, s := range m.servers {
		if s.written.After(silent) || m.elected.After(silent) && s.written.After(m.elected.Add(-m.d.Lease())) {
			servers[s.entry.ID] = s.entry
		}
	}
	return servers, expired
}

// listed returns those of the rooms that are live servers'. The caller holds mu.
func (m *mirror) listed(keys iter.Seq[string]) (rooms []Room) {
	servers, expired := m.live()
	for key := range keys {
		r := m.rooms.entries[key]
		if _, live := servers[r.entry.Server]; live && r.written.After(expired) {
			rooms = append(rooms, r.entry)
		}
	}
	return rooms
}

// Rooms returns the rooms of live servers, as last heard, in no order. Their Meta is shared.
func (d *Directory) Rooms() []Room {
	m := &d.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.listed(maps.Keys(m.rooms.entries))
}

// Vacant is Rooms for those of a pool that have a seat, or are still opening.
func (d *Directory) Vacant(pool string) []Room {
	m := &d.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.listed(maps.Keys(m.rooms.vacant[pool]))
}

// Servers returns the live servers, as last heard, in no order.
func (d *Directory) Servers() (loads []Load) {
	m := &d.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	servers, _ := m.live()
	for id, server := range servers {
		load := m.rooms.loads[id]
		load.Server = server
		loads = append(loads, load)
	}
	return loads
}

// FreeNumber returns the first number, from least on, whose PoolName no lease holds, as last heard.
// A dead server's names stay taken for up to two Beats after their leases end.
func (d *Directory) FreeNumber(pool string, least int) int {
	m := &d.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.rooms.freeNumber(pool, least)
}

// Learn updates the local copy of a room with what its owner has just said, which is newer than the
// directory's entry.
func (d *Directory) Learn(room Room) {
	m := &d.mirror
	key := roomKey(room.Name)
	m.mu.Lock()
	defer m.mu.Unlock()
	if known, ok := m.rooms.entries[key]; ok && known.entry.Server == room.Server && known.entry.Lease <= room.Lease {
		m.rooms.put(key, stamped[Room]{room, known.written})
	}
}
