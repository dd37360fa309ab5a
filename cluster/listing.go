package cluster

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/facet/facet/cluster/internal/directory"
	"github.com/facet/facet/internal/envelope"
)

// Meta is what the game says of a room, such as its map or mode: up to 4 KiB of UTF-8, in 64 keys.
type Meta = map[string]string

const maxMetaBytes, maxMetaKeys = 4 << 10, 64

// Listing is a room as the directory has it. Its counts and Meta lag by a quarter of a second.
type Listing struct {
	Name string
	// Pool is the Rule's that made the room, and otherwise empty.
	Pool string
	Meta Meta
	// Players includes suspended ones. Seats are held for players whom JoinOrCreate has sent.
	Players, Seats int
	// Capacity is the room's MaxPlayers, or 0 while it drains.
	Capacity int
	// Server is the owner's ServerConfig.Name.
	Server string
	// Lease is greater than that of every earlier room with this name, even if JetStream has lost
	// writes, since it follows JetStream's clock. A store that refuses a lower one cannot be written by
	// a server that has lost the room. docs/scaling.md has the exception, for cells of mixed versions.
	Lease uint64
}

func listingOf(r directory.Room) Listing {
	return Listing{
		Name: r.Name, Pool: r.Pool, Meta: maps.Clone(r.Meta),
		Players: r.Players, Seats: r.Seats, Capacity: r.Capacity, Server: r.Host, Lease: r.Lease,
	}
}

// listed turns the result of a call that yields a directory entry into a Listing.
func listed(r directory.Room, err error) (Listing, error) {
	if err != nil {
		return Listing{}, err
	}
	return listingOf(r), nil
}

// Rooms lists the open rooms by name, less those whose server has fallen silent. From its first
// call on, this process follows every change to the directory.
func (c *Cluster) Rooms(ctx context.Context) ([]Listing, error) {
	if err := c.dir.Sync(ctx); err != nil {
		return nil, err
	}
	var rooms []Listing
	for _, r := range c.dir.Rooms() {
		if r.Lease != 0 {
			rooms = append(rooms, listingOf(r))
		}
	}
	slices.SortFunc(rooms, func(a, b Listing) int { return strings.Compare(a.Name, b.Name) })
	return rooms, nil
}

func checkText(what, text string, most int) error {
	if len(text) > most || !utf8.ValidString(text) {
		return misuse("%s is over %d bytes, or not UTF-8", what, most)
	}
	return nil
}

func checkRoom(name string, meta Meta) error {
	size := 0
	for key, value := range meta {
		size += len(key) + len(value)
		if size > maxMetaBytes || len(meta) > maxMetaKeys || !utf8.ValidString(key) || !utf8.ValidString(value) {
			return misuse("a room's Meta is over %d bytes or %d keys, or not UTF-8", maxMetaBytes, maxMetaKeys)
		}
	}
	return checkText("a room's name", name, envelope.MaxName)
}
