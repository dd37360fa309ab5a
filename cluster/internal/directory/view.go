package directory

import (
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
func (m *mirror) live() (servers map[trunk.ID]*Load, expired time.Time) {
	now := time.Now().Add(m.skew)
	silent, expired := now.Add(-m.d.Silence()), now.Add(-m.d.Lease())
	servers = make(map[trunk.ID]*Load, len(m.servers))
	for _, s := range m.servers {
		if s.written.After(silent) || m.elected.After(silent) && s.written.After(m.elected.Add(-m.d.Lease())) {
			servers[s.entry.ID] = &Load{Server: s.entry}
		}
	}
	return servers, expired
}

// Rooms returns the rooms of live servers that keep accepts, as last heard, in no order. Their Meta
// is shared, and keep must not call d.
func (d *Directory) Rooms(keep func(Room) bool) (rooms []Room) {
	m := &d.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	servers, expired := m.live()
	for _, r := range m.rooms {
		if keep(r.entry) && r.written.After(expired) && servers[r.entry.Server] != nil {
			rooms = append(rooms, r.entry)
		}
	}
	return rooms
}

// Servers returns the live servers, as last heard, in no order.
func (d *Directory) Servers() (loads []Load) {
	m := &d.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	servers, expired := m.live()
	for _, r := range m.rooms {
		if s := servers[r.entry.Server]; s != nil && r.written.After(expired) {
			s.Rooms, s.Players = s.Rooms+1, s.Players+r.entry.Players+r.entry.Seats
		}
	}
	for _, s := range servers {
		loads = append(loads, *s)
	}
	return loads
}

// Taken reports whether a lease holds the name, as last heard. Its server may be dead.
func (d *Directory) Taken(name string) bool {
	m := &d.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.rooms[roomKey(name)].written.After(time.Now().Add(m.skew - d.Lease()))
}

// Learn takes an owner's word on a room, which is newer than its entry.
func (d *Directory) Learn(room Room) {
	m := &d.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	if known, ok := m.rooms[roomKey(room.Name)]; ok && known.entry.Server == room.Server && known.entry.Lease <= room.Lease {
		m.rooms[roomKey(room.Name)] = stamped[Room]{room, known.written}
	}
}
