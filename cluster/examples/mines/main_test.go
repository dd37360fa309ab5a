package main

import (
	"log"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBotsAreMatchedResumeAndSeeWhatTheirRoomsHave(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), log.New(&out, "", 0)))
	require.Regexp(t, `^(mine-[123] on (east|west) has \d of 4 players\n){3}`+
		`a gateway closed, and its ([6-9]|1[012]) bots resumed through the other\n`+
		`all 12 bots see what their rooms have\nboth servers have drained\n$`, out.String())
	require.Contains(t, out.String(), "east")
	require.Contains(t, out.String(), "west")
}
