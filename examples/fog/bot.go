package main

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/facet/facet/client"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/quictransport"
	"github.com/facet/facet/transport"
)

// bot plays one game as a client.
func bot(ctx context.Context, addr, fingerprint string) error {
	conn, err := quictransport.Dial(ctx, addr, quictransport.Config{Fingerprint: fingerprint})
	if err != nil {
		return err
	}
	defer transport.Linger(ctx, conn) // or the process could exit before the close is sent
	defer conn.Close(0, "bye")

	world := ecs.NewWorld()
	cl := client.New(world, Schema, client.Config{})
	hello, err := cl.GenerateHandshake().MarshalBinary()
	if err != nil {
		return err
	}
	if err := conn.Send(hello); err != nil {
		return err
	}
	for err == nil {
		err = react(ctx, conn, cl, world)
	}
	if closed, ok := errors.AsType[*transport.CloseError](err); ok && closed.Code == 0 {
		return nil // the game is over
	}
	return err
}

// react applies the server's next message, and answers it.
func react(ctx context.Context, conn transport.Conn, cl *client.Client, world *ecs.World) error {
	msg, err := conn.Receive(ctx)
	if err != nil {
		return err
	}
	if err := cl.Apply(msg.Data); err != nil {
		return err
	}
	for e, row := range ecs.Query2(world, Position, Waypoint) {
		if cl.Owns(e) && row.A == row.B { // it has arrived
			if err := conn.SendDatagram([]byte{rand.N[byte](width), rand.N[byte](height)}); err != nil {
				return err
			}
		}
	}
	if cl.Tick()%roundTicks == 0 {
		return conn.Send([]byte(report(world, cl.Tick(), everything)))
	}
	return nil
}
