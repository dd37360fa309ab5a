package handshake_test

import (
	"errors"
	"fmt"

	"github.com/facet/facet/ecs"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/schema"
)

func ExampleInfo_Verify() {
	// Each end gets its Info from GenerateHandshake.
	ours := infoOf(schema.Share(ecs.NewComponent[uint16]("health")))
	theirs := infoOf(schema.Share(ecs.NewComponent[uint8]("health")), schema.Share(ecs.NewTag("flying")))

	sent, err := theirs.MarshalBinary()
	if err != nil {
		panic(err)
	}
	var peer handshake.Info
	if err := peer.UnmarshalBinary(sent); err != nil {
		panic(err)
	}
	fmt.Println(ours.Verify(peer))
	// Output:
	// handshake: the schemas differ:
	// 	component "flying": only at the peer
	// 	component "health", at codec: "uint16" here, "uint8" at the peer
}

func ExampleMismatchError_Between() {
	client := infoOf(schema.Share(ecs.NewComponent[uint16]("health")))
	server := infoOf(schema.Share(ecs.NewComponent[uint8]("health")), schema.Share(ecs.NewTag("flying")))

	if mismatch, ok := errors.AsType[*handshake.MismatchError](client.Verify(server)); ok {
		fmt.Println(mismatch.Between("client", "server"))
	}
	// Output:
	// component "flying": only on the server; component "health", at codec: "uint16" on the client, "uint8" on the server
}
