package replay_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/facet/facet/client"
	"github.com/facet/facet/handshake"
	"github.com/facet/facet/replay"
	"github.com/facet/facet/schemaless"
)

// version1 must open in every later release, so it is never written again.
const version1 = "testdata/version1.facet"

// playAll returns a line for each change, and what ended the playback.
func playAll(file []byte) (lines []string, _ error) {
	recording, err := replay.Read(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	v, err := schemaless.New(recording.Handshake())
	if err != nil {
		return nil, err
	}
	playback, err := recording.Play(v)
	for err == nil {
		err = playback.Next()
		for _, c := range v.Changes() {
			lines = append(lines, fmt.Sprintf("%v %d %s %v %s %v %v", playback.Position(), v.Tick(), c.Op, c.Entity, c.Name, c.Target, c.Data))
		}
	}
	if errors.Is(err, io.EOF) {
		err = errors.Join(recording.Err(), playback.Seek(recording.Duration()/2))
	}
	return lines, err
}

func golden(t testing.TB) ([]byte, []string) {
	file, err := os.ReadFile(version1)
	require.NoError(t, err)
	lines, err := playAll(file)
	require.NoError(t, err)
	return file, lines
}

func TestVersion1StillOpens(t *testing.T) {
	_, lines := golden(t)
	require.Equal(t, []string{
		"0s 100 spawn 0v1  0v0 <nil>",
		"0s 100 spawn 1v1  0v0 <nil>",
		"0s 100 own 0v1  0v0 <nil>",
		"0s 100 set 1v1 flag 0v0 <nil>",
		"0s 100 set 0v1 likes 1v1 5",
		"0s 100 set 0v1 unit 0v0 map[Level:3 Orders:go]",
		"0s 100 set 0v1 x 0v0 1.5",
		"1s 120 remove 1v1 flag 0v0 <nil>",
		"1s 120 set 0v1 x 0v0 2",
		"2s 140 destroy 1v1  0v0 <nil>",
		"2s 140 disown 0v1  0v0 <nil>",
		"2s 140 set 0v1 unit 0v0 map[Level:3]",
		"3s 160 hide 0v1  0v0 <nil>",
	}, lines)
	recording := open(t, version1)
	require.Equal(t, 3*time.Second, recording.Duration())
	require.Equal(t, "2000-01-01T00:00:00Z", recording.Started().UTC().Format(time.RFC3339))
}

func TestAFileCutAnywherePlaysUpToTheCut(t *testing.T) {
	file, all := golden(t)
	played := 0
	for size := 8; size < len(file); size++ {
		lines, err := playAll(file[:size])
		require.ErrorIs(t, err, replay.ErrCut, "at %d", size)
		require.True(t, slices.Equal(all[:len(lines)], lines))
		require.GreaterOrEqual(t, len(lines), played)
		played = len(lines)
	}
	require.Len(t, all, played)
}

func TestEveryChangedByteIsNoticed(t *testing.T) {
	file, all := golden(t)
	for i := range file {
		want := replay.ErrDamaged
		if i < 4 {
			want = replay.ErrNotRecording
		} else if i < 8 {
			want = replay.ErrNewer
		}
		spoilt := slices.Clone(file)
		spoilt[i] ^= 0x10
		lines, err := playAll(spoilt)
		require.ErrorIs(t, err, want, "at %d", i)
		require.True(t, slices.Equal(all[:len(lines)], lines))
	}
	_, err := playAll(append(file, 0))
	require.ErrorIs(t, err, replay.ErrDamaged)
	_, err = playAll(nil)
	require.ErrorIs(t, err, replay.ErrNotRecording)
}

// resealed puts the checksums right, so that a fuzzer gets past them.
func resealed(file []byte) []byte {
	file = slices.Clone(file)
	for rest := file[min(8, len(file)):]; len(rest) >= 13; {
		size := int(min(binary.LittleEndian.Uint32(rest[1:]), uint32(len(rest)-13)))
		binary.LittleEndian.PutUint32(rest[5:], crc32.ChecksumIEEE(rest[:5]))
		binary.LittleEndian.PutUint32(rest[9+size:], crc32.ChecksumIEEE(rest[9:9+size]))
		rest = rest[13+size:]
	}
	return file
}

func TestANewerProtocolIsNamed(t *testing.T) {
	file, _ := golden(t)
	_, err := playAll(resealed(bytes.Replace(file, []byte("FCTH\x01"), []byte("FCTH\x63"), 1)))
	require.ErrorIs(t, err, replay.ErrNewer)
	require.ErrorContains(t, err, "protocol is 99")
}

func FuzzRead(f *testing.F) {
	file, _ := golden(f)
	f.Add(file)
	f.Add(file[:len(file)-40])
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, file := range [][]byte{file, resealed(file)} {
			_, err := playAll(file)
			known := []error{nil, replay.ErrNotRecording, replay.ErrNewer, replay.ErrDamaged, replay.ErrCut, handshake.ErrMalformed, client.ErrBadValue}
			require.True(t, slices.ContainsFunc(known, func(k error) bool { return errors.Is(err, k) }), "%v", err)
		}
	})
}

func TestBytesAfterTheIndexEndAPlaybackAsDamage(t *testing.T) {
	file, _ := golden(t)
	twice := slices.Concat(file, file)
	recording, err := replay.Read(bytes.NewReader(twice), int64(len(twice)))
	require.NoError(t, err)
	v, err := schemaless.New(recording.Handshake())
	require.NoError(t, err)
	playback, err := recording.Play(v)
	require.NoError(t, err)
	require.ErrorIs(t, playback.PlayTo(time.Hour), replay.ErrDamaged)
	require.Equal(t, 3*time.Second, playback.Position())
}

// withRecords returns the golden file with a record of this kind before each frame, and its index to match.
func withRecords(file []byte, kind byte) []byte {
	le := binary.LittleEndian
	record := func(kind byte, payload []byte) []byte { // resealed fills in the checksums
		return slices.Concat(le.AppendUint32([]byte{kind}, uint32(len(payload))), make([]byte, 4), payload, make([]byte, 4))
	}
	out := slices.Clone(file[:8])
	index := binary.AppendUvarint(nil, uint64(3*time.Second))
	for rest := file[8:]; rest[0] != 4; {
		size := 13 + le.Uint32(rest[1:])
		if rest[0] != 1 {
			out = append(out, record(kind, []byte("from a later release"))...)
		}
		if rest[0] == 2 { // the only keyframe, at time 0
			index = binary.AppendUvarint(append(index, 0), uint64(len(out)))
		}
		out = append(out, rest[:size]...)
		rest = rest[size:]
	}
	return resealed(append(out, record(4, le.AppendUint64(index, uint64(len(out))))...))
}

func TestRecordsOfALaterReleaseAreSkippedOrNamed(t *testing.T) {
	file, all := golden(t)
	later := withRecords(file, 128)
	lines, err := playAll(later)
	require.NoError(t, err)
	require.Equal(t, all, lines)
	lines, err = playAll(later[:len(later)-1])
	require.ErrorIs(t, err, replay.ErrCut)
	require.Equal(t, all, lines)

	_, err = playAll(withRecords(file, 127))
	require.ErrorIs(t, err, replay.ErrNewer)
	require.ErrorContains(t, err, "kind 127")
}
