package facet_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet"
	"github.com/facet/facet/ecs"
	"github.com/facet/facet/schema"
)

func TestAMismatchNamesTheClientAndTheServerWithNoEscapes(t *testing.T) {
	inLab(t, func(l *lab) {
		l.schema = schema.Must(schema.Share(score), schema.Share(place))
		l.serve(facet.Config{})
		l.schema = schema.Must(schema.Share(ecs.NewComponent[int8]("score")), schema.Share(aim))
		require.EqualError(l, l.try(facet.Join{}).gone, "version mismatch: `"+`component "aim": only on the client; `+
			`component "place": only on the server; component "score", at codec: "int8" on the client, "int32" on the server`+"`")
	})
}

func TestTheOtherEndsTextCannotLeaveItsQuotes(t *testing.T) {
	for text, want := range map[string]string{
		"\"\n": `"\"\n"`, "\"\x1b[2J": `"\"\x1b[2J"`, "\"\u202e": `"\"\u202e"`, "\"\xff": `"\"\xff"`, "\"`": "\"\\\"`\"",
	} {
		require.EqualError(t, &facet.Error{Reason: facet.Kicked, Text: text}, "kicked: "+want)
	}
}
