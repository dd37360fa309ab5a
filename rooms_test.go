package facet_test

import (
	"bytes"
	"log"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/filter"
)

func (l *lab) rooms() *facet.Rooms {
	rooms, err := facet.NewRooms(l.listener(""))
	require.NoError(l, err)
	return rooms
}

// openRoom opens a room that echoes say to all of its players, after setup.
func (l *lab) openRoom(rooms *facet.Rooms, name string, setup func(*facet.Net)) *facet.Room {
	n, err := facet.New(rules, facet.Config{Dedicated: true, ResumeGrace: time.Minute})
	require.NoError(l, err)
	say.Handle(n, func(_ *facet.Player, text string) { require.NoError(l, say.Broadcast(n, text)) })
	setup(n)
	room, err := rooms.Open(name, n)
	require.NoError(l, err)
	return room
}

func plain(*facet.Net) {}

func TestRoomsAreApartAndOpenAndCloseWhileTheListenerRuns(t *testing.T) {
	inLab(t, func(l *lab) {
		rooms := l.rooms()
		defer rooms.Close()
		require.ErrorIs(l, l.try(facet.Join{Room: "red"}).gone, facet.NoSuchRoom)
		require.Empty(l, rooms.Names())
		require.EqualValues(l, 1, rooms.Refused().Joins)

		red := l.openRoom(rooms, "red", plain)
		l.openRoom(rooms, "blue", plain)
		ann, bob := l.try(facet.Join{Room: "red"}), l.try(facet.Join{Room: "blue"})
		require.NoError(l, say.Send(ann.Net, "red only"))
		require.NoError(l, red.Net().Post(func() { tank.Spawn(red.Net(), nil) }))
		l.settle()
		require.Equal(l, []int{1, 1, 0, 0}, []int{len(ann.said), ann.View().Len(), len(bob.said), bob.View().Len()})

		red.Close()
		require.NoError(l, red.Wait())
		l.step()
		require.ErrorIs(l, ann.gone, facet.Shutdown)
		require.Equal(l, []string{"blue"}, rooms.Names())
		l.openRoom(rooms, "red", plain)
		require.NoError(l, l.try(facet.Join{Room: "red"}).gone)

		rooms.Close()
		l.step()
		require.ErrorIs(l, bob.gone, facet.Shutdown)
	})
}

func TestAPanicEndsOnlyItsRoom(t *testing.T) {
	var logged bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	for name, setup := range map[string]func(*facet.Net){
		"handler": func(n *facet.Net) { say.Handle(n, func(*facet.Player, string) { panic("boom") }) },
		"leave": func(n *facet.Net) {
			say.Handle(n, func(*facet.Player, string) { n.Close() })
			n.OnLeave(func(*facet.Player, *facet.Error) { panic("boom") })
		},
		"observer": func(n *facet.Net) {
			say.Handle(n, func(*facet.Player, string) { tank.Spawn(n, nil) })
			score.OnAdd(n.World(), func(ecs.Entity, int32) { panic("boom") })
		},
		"filter": func(n *facet.Net) {
			say.Handle(n, func(*facet.Player, string) {
				_ = n.Server().SetNetworked(tank.Spawn(n, nil), n.Server().FilterPredicator(func(filter.Player) bool { panic("boom") }))
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			inLab(t, func(l *lab) {
				rooms := l.rooms()
				defer rooms.Close()
				bad := l.openRoom(rooms, "bad", setup)
				l.openRoom(rooms, "good", plain)
				ann, bob := l.try(facet.Join{Room: "bad"}), l.try(facet.Join{Room: "good"})
				require.NoError(l, say.Send(ann.Net, ""))
				l.settle()
				require.Equal(l, []string{"good"}, rooms.Names())
				require.ErrorContains(l, bad.Wait(), "boom")
				require.Error(l, ann.gone)
				require.NotContains(l, ann.gone.Error(), "boom")
				require.NoError(l, say.Send(bob.Net, "fine"))
				l.settle()
				require.Equal(l, []string{"fine"}, bob.said)
			})
		})
	}
	require.Contains(t, logged.String(), "boom")
}

func TestATokenIsBoundToItsRoom(t *testing.T) {
	inLab(t, func(l *lab) {
		rooms := l.rooms()
		defer rooms.Close()
		l.openRoom(rooms, "red", plain)
		l.openRoom(rooms, "blue", plain)
		hello := helloFor(l.offline(facet.Config{}))
		hello.Room = "red"
		hello.Token = l.greet(hello.Append(nil)).greeting.Token
		require.True(l, l.greet(hello.Append(nil)).greeting.Resumed)
		hello.Room = "blue"
		require.Equal(l, facet.BadToken, l.greet(hello.Append(nil)).reason())
	})
}

func TestADrainedRoomClosesItself(t *testing.T) {
	inLab(t, func(l *lab) {
		rooms := l.rooms()
		defer rooms.Close()
		room := l.openRoom(rooms, "match", func(n *facet.Net) { n.OnJoin(func(*facet.Player) { n.Drain() }) })
		l.try(facet.Join{Room: "match"}).Disconnect()
		require.NoError(l, room.Wait())
		require.Nil(l, rooms.Room("match"))
	})
}

func TestOpenRefusesWhatCannotBeARoom(t *testing.T) {
	inLab(t, func(l *lab) {
		rooms := l.rooms()
		l.openRoom(rooms, "taken", plain)
		open := func(name string, dedicated bool) error {
			_, err := rooms.Open(name, l.offline(facet.Config{Dedicated: dedicated}).Net)
			return err
		}
		require.ErrorContains(l, open("taken", true), "open already")
		require.ErrorContains(l, open("hosted", false), "Dedicated")
		require.ErrorIs(l, open("\xff", true), facet.ErrMisuse)
		rooms.Close()
		require.ErrorIs(l, open("late", true), facet.ErrClosed)
	})
}

func TestAPanicInOnJoinStrandsNobodyWhoWasNext(t *testing.T) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(new(bytes.Buffer))
	inLab(t, func(l *lab) {
		rooms := l.rooms()
		defer rooms.Close()
		l.openRoom(rooms, "", func(n *facet.Net) {
			require.NoError(l, n.Post(func() { time.Sleep(10 * step) })) // so that both wait for one tick
			n.OnJoin(func(*facet.Player) { panic("boom") })
		})
		ann, bob := l.begin(facet.Join{}), l.begin(facet.Join{})
		l.settle()
		require.Error(l, ann.gone)
		require.Error(l, bob.gone)
	})
}

func TestARedirectWithNoAddressLeadsToAnotherRoomHere(t *testing.T) {
	inLab(t, func(l *lab) {
		rooms, err := facet.NewRooms(l.listener("here"))
		require.NoError(l, err)
		defer rooms.Close()
		l.openRoom(rooms, "lobby", func(n *facet.Net) {
			n.OnJoin(func(p *facet.Player) { require.NoError(l, p.Redirect(facet.Redirect{Room: n.Room() + " 2"})) })
		})
		l.openRoom(rooms, "lobby 2", plain)
		ann := l.try(facet.Join{Addr: "here", Room: "lobby"})
		require.NoError(l, ann.gone)
		require.Equal(l, "lobby 2", ann.Room())
	})
}

func TestADrainingRoomHasNoCapacity(t *testing.T) {
	inLab(t, func(l *lab) {
		rooms := l.rooms()
		defer rooms.Close()
		room := l.openRoom(rooms, "red", plain)
		l.try(facet.Join{Room: "red"})
		require.Equal(l, 64, room.Capacity())
		require.NoError(l, room.Net().Post(room.Net().Drain))
		l.settle()
		require.Zero(l, room.Capacity())
	})
}
