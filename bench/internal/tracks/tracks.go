// Package tracks reads recorded motion from a CSV file with player, frame, x and y
// columns, as people and spreadsheets save it.
package tracks

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes bounds a file's text. A whole football match at 25 Hz is about 400 MB.
const MaxBytes = 1 << 30

// A Recording is the same whatever the order of its file's rows.
type Recording struct {
	Players []string // ascending
	Frames  []Frame  // ascending
	Rows    int      // the points of all frames
}

// A Frame holds the players that have a position at one time.
type Frame struct {
	Number int64
	Points []Point // ascending by player
}

// A Point is one player's position. X and Y are within the range of float32.
type Point struct {
	Player int // an index into Recording.Players
	X, Y   float64
}

// ReadFile reads the recording in a file.
func ReadFile(path string) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	recording, err := Read(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return recording, nil
}

// Read reads UTF-8, or UTF-16 with a byte-order mark. A row with neither x nor y
// means that its player is absent from that frame.
func Read(r io.Reader) (*Recording, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("the text is over the limit of %d bytes", MaxBytes)
	}
	rows, separator, err := readRows(string(text))
	if err != nil {
		return nil, err
	}
	style, err := findNotation(rows, separator)
	if err != nil {
		return nil, err
	}
	return assemble(rows, style)
}

func assemble(rows []row, style notation) (*Recording, error) {
	players := map[string]int{}
	for _, r := range rows {
		players[r.cells[playerColumn]] = 0
	}
	recording := &Recording{Players: slices.Sorted(maps.Keys(players)), Rows: len(rows)}
	for i, name := range recording.Players {
		players[name] = i
	}

	samples := make([]sample, len(rows))
	for i, r := range rows {
		var err error
		if samples[i], err = parseRow(r, style); err != nil {
			return nil, err
		}
		samples[i].Player = players[r.cells[playerColumn]]
	}
	slices.SortFunc(samples, func(a, b sample) int {
		return cmp.Or(cmp.Compare(a.frame, b.frame), cmp.Compare(a.Player, b.Player), cmp.Compare(a.line, b.line))
	})
	for i, s := range samples {
		if i == 0 || s.frame != samples[i-1].frame {
			recording.Frames = append(recording.Frames, Frame{Number: s.frame})
		} else if s.Player == samples[i-1].Player {
			return nil, fmt.Errorf("line %d: player %q is already in frame %d, on line %d; keep one of the rows",
				s.line, recording.Players[s.Player], s.frame, samples[i-1].line)
		}
		frame := &recording.Frames[len(recording.Frames)-1]
		frame.Points = append(frame.Points, s.Point)
	}
	return recording, nil
}

type sample struct {
	Point
	frame int64
	line  int
}

func parseRow(r row, style notation) (sample, error) {
	const maxFrame = 1 << 53 // beyond it, float64 merges whole numbers
	var values [columnCount]float64
	for column := frameColumn; column < columnCount; column++ {
		value, ok := style.parse(r.cells[column])
		switch {
		case !ok:
			return sample{}, r.errorAt(column, "is not a number")
		case column == frameColumn && (value != math.Trunc(value) || math.Abs(value) >= maxFrame):
			return sample{}, r.errorAt(column, "is not a whole number below 2^53")
		case math.Abs(value) > math.MaxFloat32:
			return sample{}, r.errorAt(column, "is beyond the range of float32")
		}
		values[column] = value
	}
	return sample{Point{X: values[xColumn], Y: values[yColumn]}, int64(values[frameColumn]), r.line}, nil
}

// missing reports whether a cell is one of the usual spellings of no value.
func missing(cell string) bool {
	return slices.Contains([]string{"", "na", "n/a", "#n/a", "nan", "null"}, strings.ToLower(cell))
}
