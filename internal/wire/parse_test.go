package wire_test

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/internal/wire"
)

// shapes knows a byte (1), a relation of bytes (2), and an int and a blob that travel as deltas (3).
func shapes(s wire.Subject) (wire.Shape, bool) {
	oneByte := wire.Layout{{Kind: wire.Fixed, Size: 1}}
	shape, ok := map[int]wire.Shape{
		1: {Layout: oneByte},
		2: {Layout: oneByte, Pairs: true},
		3: {Layout: wire.Layout{{Kind: wire.Int}, {Kind: wire.Blob}}, Deltas: true},
	}[s.Number]
	return shape, ok
}

func unhex(t *testing.T, digits string) []byte {
	buf, err := hex.DecodeString(strings.ReplaceAll(digits, " ", ""))
	require.NoError(t, err)
	return buf
}

// update parses an update with one section.
func update(t *testing.T, section []byte) *wire.Section {
	var f wire.Frame
	header := wire.Header{Kind: wire.Update, Seq: 2, After: 1}
	require.NoError(t, f.Parse(append(append(header.Append(nil), section...), wire.End), shapes))
	require.Len(t, f.Sections, 1)
	return &f.Sections[0]
}

func TestMalformedBuffersAreRefusedWithTheirCause(t *testing.T) {
	const full, next, datagram = "01 00 01 00 ", "03 02 01 00 ", "04 00 02 01 00 00 "
	for digits, cause := range map[string]string{
		"":                                 "truncated",
		"05 00":                            "unknown kind",
		"01 8080808010 01 00 00":           "over 32 bits",
		"01 00 00 00 00":                   "sequence number 0",
		"01 00 ffffffffffffffffff7f 00 00": "overlong",
		"03 02 00 00 00":                   "no earlier frame",
		"03 02 02 00 00":                   "no earlier frame",
		full + "00 00":                     "after the end",
		full + "01 00 00":                  "count",
		full + "01 ff7f 01 00":             "count",
		full + "01 01 01 00 00":            "generation 0",
		full + "05 02 0003 00":             "bad run",
		full + "05 02 0000 00":             "bad run",
		full + "05 41 0041 00":             "bad run",
		full + "05 01 8000 00":             "bad gap",
		full + "05 02 ffffffff0f 01 00":    "index over 32 bits",
		full + "02 01 01 00":               "cannot hold",
		full + "0b 01 01 00":               "cannot hold",
		full + "1a 01 01 00 00":            "cannot hold",
		next + "07 01 01 00":               "cannot hold",
		next + "08 01 01 00":               "cannot hold",
		next + "0a 01 01 00 00":            "cannot hold",
		next + "21 01 01 00 00":            "not in the schema",
		next + "0d 00 01 01 00 00":         "no fields",
		next + "19 01 01 00 05 00":         "truncated",
		datagram + "01 01 01 01 00":        "cannot hold",
		datagram + "0b 01 01 01 00":        "cannot hold",
		datagram + "1a 01 01 01 02 00 00":  "no earlier value",
	} {
		var f wire.Frame
		require.ErrorContains(t, f.Parse(unhex(t, digits), shapes), cause, digits)
	}
}

func TestHeadersRoundTripWithinTheirBounds(t *testing.T) {
	for _, h := range []wire.Header{
		{Kind: wire.Full, Epoch: math.MaxUint32, Seq: 1, Tick: math.MaxUint64},
		{Kind: wire.Update, Seq: 300, After: 7},
		{Kind: wire.Datagram, Epoch: math.MaxUint32, Seq: math.MaxUint64, After: 1, Tick: math.MaxUint64, Number: math.MaxUint64},
	} {
		var f wire.Frame
		buf := h.Append(nil)
		require.LessOrEqual(t, len(buf), wire.MaxHeader)
		require.NoError(t, f.Parse(append(buf, wire.End), shapes))
		require.Equal(t, h, f.Header)
	}
}

func TestListsOfIndexesRoundTrip(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var ids []uint32
		for next := uint32(0); len(ids) < 300; next += rng.Uint32N(1 << rng.IntN(22)) {
			for range 1 + rng.IntN(1<<rng.IntN(8)) {
				ids = append(ids, next)
				next++
			}
		}
		ids = append(ids, math.MaxUint32-1)
		require.Equal(t, ids, update(t, wire.AppendIDs(wire.Subject{}.AppendTag(nil, wire.Hide), ids)).IDs)

		targets := slices.Clone(ids)
		rng.Shuffle(len(targets), func(i, j int) { targets[i], targets[j] = targets[j], targets[i] })
		section := binary.AppendUvarint(wire.Subject{Number: 2}.AppendTag(nil, wire.Remove), uint64(len(ids)))
		s := update(t, wire.AppendSteps(wire.AppendSteps(section, ids), targets))
		require.Equal(t, [][]uint32{ids, targets}, [][]uint32{s.IDs, s.Targets})
	}
}

func TestADeltaRebuildsItsValueExactly(t *testing.T) {
	var values [][]byte
	for _, n := range []int64{0, -1, math.MaxInt64, math.MinInt64} {
		values = append(values, append(binary.AppendVarint(nil, n), 0), append(binary.AppendVarint(nil, n), 2, 'h', 'i'))
	}
	shape, _ := shapes(wire.Subject{Number: 3})
	for _, base := range values {
		section := wire.AppendIDs(wire.Subject{Number: 3}.AppendTag(nil, wire.Delta), []uint32{0, 1, 2, 3, 4, 5, 6, 7})
		mask := len(section)
		section = append(section, make([]byte, shape.Layout.MaskSize(len(values)))...)
		for i, v := range values {
			section = shape.Layout.AppendDelta(section, mask, i, base, v)
		}
		deltas := update(t, section).Cursor()
		for _, v := range values {
			patched, _ := deltas.AppendPatched(nil, base, base, deltas.Next())
			require.Equal(t, v, patched)
		}
	}
}

func TestAcknowledgementsRoundTripAndMalformedOnesAreRefused(t *testing.T) {
	ranges := []wire.AckRange{{Newest: 1, Bits: 1}, {Newest: 5, Bits: 0b10101}, {Newest: 32, Bits: math.MaxUint32}, {Newest: 1 << 40, Bits: 1}}
	got, err := wire.ParseAck(nil, wire.AppendAck(nil, ranges))
	require.NoError(t, err)
	require.Equal(t, ranges, got)
	for digits, cause := range map[string]string{
		"04 01 01 00": "not an acknowledgement", "05 00": "ranges", "05 41": "ranges", "05 02 01 00": "truncated",
		"05 01 00 00": "out of range", "05 01 02 02": "out of range", "05 01 40 8180808008": "out of range",
		"05 01 01 00 00": "after the end",
	} {
		_, err := wire.ParseAck(nil, unhex(t, digits))
		require.ErrorContains(t, err, cause, digits)
	}
}
