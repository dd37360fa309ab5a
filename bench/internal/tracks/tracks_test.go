package tracks_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/facet/facet/bench/internal/tracks"
)

const (
	head  = "player,frame,x,y\n"
	clean = head + "ann,0,1.5,-2\nzoë,0,1234.25,4\nann,1000,0.125,3\n"
)

func TestSavedFormsGiveTheSameRecording(t *testing.T) {
	want := &tracks.Recording{Players: []string{"ann", "zoë"}, Rows: 3, Frames: []tracks.Frame{
		{Number: 0, Points: []tracks.Point{{Player: 0, X: 1.5, Y: -2}, {Player: 1, X: 1234.25, Y: 4}}},
		{Number: 1000, Points: []tracks.Point{{Player: 0, X: 0.125, Y: 3}}},
	}}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":            clean,
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16":           utf16,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons":       strings.ReplaceAll(clean, ",", ";"),
		"tabs":             strings.ReplaceAll(clean, ",", "\t"),
		"bars":             strings.ReplaceAll(clean, ",", "|"),
		"padding":          strings.ReplaceAll(clean, ",", " , "),
		"header case":      strings.Replace(clean, head, "Player,FRAME,X,\"Y\"\n", 1),
		"title":            "sep=,\nThe \"final\", first half\n\n" + clean,
		"empty rows":       strings.ReplaceAll(clean, "\n", "\n,,,\n \n\n"),
		"repeated header":  strings.Replace(clean, "zoë", head+"zoë", 1),
		"absent player":    clean + "zoë,1000,,\nbob,0,NaN,NA\n",
		"unsorted":         head + "ann,1000,0.125,3\nzoë,0,1234.25,4\nann,0,1.5,-2",
		"other columns":    "y,note,x,frame,player\n-2,\"a,\nb\",1.5,0,ann\n4,,1234.25,0,zoë\n3,,0.125,1000,ann,\n",
		"decimal commas":   "player;frame;x;y\nann;0;1,5;-2\nzoë;0;1.234,25;4\nann;1.000;0,125;3\n",
		"quoted commas":    head + "ann,0,\"1,5\",-2\nzoë,0,\"1 234,25\",4\nann,1000,\"0,125\",3\n",
		"number spellings": head + "ann,0.0,+1.50,−2\nzoë,0,\"1,234.25\",4.\nann,1E3,.125,3\n",
	} {
		t.Run(name, func(t *testing.T) {
			got, err := tracks.Read(strings.NewReader(text))
			require.NoError(t, err)
			assert.Equal(t, want, got)
		})
	}
}

func TestThreeDecimalsBetweenCommasAreDecimals(t *testing.T) {
	got, err := tracks.Read(strings.NewReader(head + "a,0,1.234,5\n"))
	require.NoError(t, err)
	assert.Equal(t, []tracks.Point{{X: 1.234, Y: 5}}, got.Frames[0].Points)
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "no header names the columns",
		head:                                 "line 1: no row below this header",
		"title\nplayer,frame,x\n":            "line 2: the header has no column named y",
		"player,frame,x,y,X\n":               `line 1: two columns are named "x"`,
		"title\n\n" + head + "a,0,left,1\n":  `line 4: x "left" is not a number`,
		"title\n" + head + "a,0,\"1,2\n":     "line 3",
		head + "a,0,1,\n":                    `line 2: y "" is not a number`,
		head + "a,0,Inf,1\n":                 `line 2: x "Inf" is not a number`,
		head + "a,0,1e39,1\n":                `line 2: x "1e39" is beyond the range`,
		head + "a,0.5,1,1\n":                 `line 2: frame "0.5" is not a whole number`,
		head + "a,0,1,1\nTotal,0,1,1\n":      `line 3: player "Total" looks like a spreadsheet's summary`,
		head + ",0,1,1\n":                    "line 2: a row needs a player",
		head + "a,0,1,1\na;1;1;1\n":          "line 3: a row needs a player and a frame",
		head + "a,0,1,1\na,1\n":              "line 3: the row ends before its x and y",
		head + "a,0,1,5,2,5\n":               "line 2: 6 cells under a header of 4",
		head + "a,0,1,1\nb,0,1,1\na,0,2,2\n": `line 4: player "a" is already in frame 0, on line 2`,
		head + "a,0,\"1,234\",1\n":           `line 2: x "1,234" may have a decimal mark or a thousands mark`,
		"player;frame;x;y\na;0;1.234;1\n":    `line 2: x "1.234" may have a decimal mark or a thousands mark`,
		head + "a,0,1.5,1\na,1,\"1,5\",1\n":  `line 3: x "1,5" has another decimal mark than line 2`,
	} {
		_, err := tracks.Read(strings.NewReader(text))
		assert.ErrorContains(t, err, want, "reading %q", text)
	}
}
