// Wasmclient is the smallest real browser game: a Net, prediction, interpolation and both web
// carriers. The wasm suite builds it and weighs it.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/predict"
	"github.com/facet/facet/schema"
	"github.com/facet/facet/webdial"
)

type vector struct{ X, Y float32 }

var (
	position = ecs.NewComponent[vector]("position")
	avatar   = facet.NewKind("avatar", position)
	move     = predict.NewInput[vector]("move")
	chat     = facet.NewMessage[string]("chat", facet.ToClients)
)

func main() {
	if err := play(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func play(ctx context.Context) error {
	s := schema.Must(schema.Share(position, schema.Acked), avatar.Entry(), move.Entry(), chat.Entry())
	game, err := facet.New(s, facet.Config{})
	if err != nil {
		return err
	}
	defer game.Close()
	rig := predict.Rig{For: avatar.Tag(), State: []ecs.ID{position}}
	err = move.Drive(game, rig, func(step predict.Step[vector]) {
		at := position.Mut(step.World, step.Entity)
		at.X, at.Y = at.X+step.Input.X, at.Y+step.Input.Y
	})
	if err != nil {
		return err
	}
	drawn, err := predict.Smooth(game, position)
	if err != nil {
		return err
	}
	chat.Receive(game, func(line string) { fmt.Println(line) })
	game.OnClientTick(func(time.Duration) {
		_ = move.Set(game, vector{X: 1}) // it is finite and small
		for e := range position.All(game.View()) {
			fmt.Println(drawn.Get(e))
		}
	})
	if err := game.Connect(ctx, webdial.Dialer(webdial.Config{}), facet.Join{Addr: "/play"}); err != nil {
		return err
	}
	return game.Run(ctx)
}
