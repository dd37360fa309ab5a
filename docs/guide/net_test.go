package guide_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/globalid"
	"github.com/facet/facet/schema"
)

func Example_roles() {
	type Vec2 struct{ X, Y float32 }
	var (
		Position = ecs.NewComponent[Vec2]("position")
		Tank     = facet.NewKind("tank", Position)
		Game     = schema.Must(schema.Share(Position, schema.Acked), Tank.Entry())
	)

	game, err := facet.New(Game, facet.Config{Name: "alice"})
	check(err)
	defer game.Close()
	game.OnJoin(func(p *facet.Player) { p.Data = Tank.Spawn(game, p) })
	game.OnTick(func(dt time.Duration) {
		for e := range Position.All(game.World()) {
			Position.Mut(game.World(), e).X += float32(dt.Seconds())
		}
	})
	Tank.OnAppear(game, func(e ecs.Entity) {
		fmt.Println("a tank; mine:", game.Owner(game.View(), e) == game.Me().ID)
	})
	check(game.Update(50 * time.Millisecond))
	// Output: a tank; mine: true
}

func Example_accept() {
	ln, dial := inProcess()
	ctx := context.Background()
	lookUp := func(context.Context, []byte) (string, bool) { return "", false }

	server, err := facet.Serve(Game, facet.Config{
		MaxPlayers:  200,
		ResumeGrace: 30 * time.Second,
		Accept: func(ctx context.Context, a facet.Applicant) (facet.Admission, error) {
			account, ok := lookUp(ctx, a.Hello)
			if !ok {
				return facet.Admission{}, facet.Refuse("log in again")
			}
			return facet.Admission{Account: account}, nil
		},
	}, ln)
	check(err)
	serving, stop := context.WithCancel(ctx)
	defer stop()
	go func() { check(server.Run(serving)) }()
	game, err := facet.New(Game, facet.Config{})
	check(err)
	defer game.Close()

	err = game.Connect(ctx, dial, facet.Join{Name: "bob", Hello: []byte("a ticket")})
	if why, ok := errors.AsType[*facet.Error](err); ok && why.Reason == facet.Refused {
		fmt.Println(why.Text)
	}
	// Output: log in again
}

func Example_messages() {
	game, play := offline(func(*facet.Net) {})
	defer game.Close()

	Chat.Handle(game, func(from *facet.Player, text string) { // on the server
		_ = Chat.Broadcast(game, from.Name()+": "+text) // it fails if the name makes it too long
	})
	Chat.Receive(game, func(line string) { fmt.Println(line) }) // for the local player
	check(Chat.Send(game, "hello"))

	play()
	// Output: alice: hello
}

func Example_refsInMessages() {
	var target ecs.Entity
	game, play := offline(func(game *facet.Net) {
		Tank.Spawn(game, nil)
		Tank.OnAppear(game, func(e ecs.Entity) { target = e })
	})
	defer game.Close()

	Attack.Handle(game, func(from *facet.Player, ref globalid.Ref) {
		if e, ok := game.Resolve(from, ref); ok { // only if that player sees it
			game.World().Delete(e)
		}
	})
	check(Attack.Send(game, game.Ref(game.View(), target)))

	play()
	fmt.Println(game.View().Alive(target))
	// Output: false
}

func Example_requests() {
	game, play := offline(func(*facet.Net) {})
	defer game.Close()

	Buy.Handle(game, func(_ *facet.Player, item string, reply func(uint32, error)) {
		if item != "shell" {
			reply(0, facet.Refuse("sold out"))
			return
		}
		reply(25, nil)
	})
	check(Buy.Send(game, "shell", func(price uint32, err error) { fmt.Println(price, err) }))

	play()
	// Output: 25 <nil>
}

func Example_authority() {
	var mine ecs.Entity
	game, play := offline(func(game *facet.Net) {
		game.OnJoin(func(p *facet.Player) { Aim.Set(game.World(), Tank.Spawn(game, p), 0) })
		Tank.OnAppear(game, func(e ecs.Entity) { mine = e })
	})
	defer game.Close()

	facet.Validate(game, Aim, func(w facet.Write[float32]) (float32, error) {
		return min(max(w.New, -45), 45), nil
	})
	Aim.Set(game.View(), mine, 90) // shows at once
	play()
	fmt.Println(Aim.Get(game.View(), mine))
	// Output: 45 true
}

func Example_rooms() {
	ln, dial := inProcess()
	ctx := context.Background()
	rules := func(room *facet.Net) { room.OnJoin(func(p *facet.Player) { Tank.Spawn(room, p) }) }

	rooms, err := facet.NewRooms(ln)
	check(err)
	defer rooms.Close()
	for _, name := range []string{"desert", "harbour"} {
		room, err := facet.New(Game, facet.Config{Dedicated: true, MaxPlayers: 8})
		check(err)
		rules(room)
		_, err = rooms.Open(name, room)
		check(err)
	}

	game, err := facet.New(Game, facet.Config{})
	check(err)
	defer game.Close()
	fmt.Println(errors.Is(game.Connect(ctx, dial, facet.Join{Room: "moon"}), facet.NoSuchRoom))
	fmt.Println(game.Connect(ctx, dial, facet.Join{Room: "desert"}))
	// Output:
	// true
	// <nil>
}
