package rebeat

import (
	"math/rand/v2"
	"testing"
	"time"

	"continuo/model/music"
)

// oomPah plays a bass note and a chord on each of 64 beats, in a file whose own beat is half a second.
func oomPah(tempo float64, looseness float64) *music.Piece {
	random, piece := rand.New(rand.NewPCG(1, 1)), &music.Piece{}
	for eighth := range 128 {
		at := music.Beats(1 + (float64(eighth)*30/tempo+looseness*random.NormFloat64())*2)
		piece.Notes = append(piece.Notes, music.Note{Start: at, End: at + 0.4, Pitch: music.Pitch(40 + 24*(eighth%2) + eighth/8%3), Velocity: uint8(90 - 30*(eighth%2))})
	}
	return piece
}

func timeOf(b music.Beats) time.Duration { return time.Duration(float64(b) * float64(time.Second) / 2) }

func TestOnlyPlayingThatIgnoresTheClickIsFree(t *testing.T) {
	quintuplets := &music.Piece{}
	for i := range 200 {
		quintuplets.Notes = append(quintuplets.Notes, music.Note{Start: music.Beats(i) / 5})
	}
	for name, piece := range map[string]*music.Piece{"quantised": oomPah(120, 0), "to a click": oomPah(120, 0.03), "quintuplets": quintuplets, "empty": {}} {
		if Free(piece.Notes) {
			t.Errorf("%s is called free", name)
		}
	}
	if !Free(oomPah(97, 0.01).Notes) {
		t.Error("playing at another tempo is not called free")
	}
}

func TestAFreeTakeLandsOnAnEvenGrid(t *testing.T) {
	piece := oomPah(97, 0.01)
	Follow(piece, timeOf)
	for i := 16; i < len(piece.Notes); i++ {
		if note, last := piece.Notes[i], piece.Notes[i-1]; note.Start.Step()-last.Start.Step() != 2 || note.End <= note.Start {
			t.Fatalf("note %d is %+v, after %+v", i, note, last)
		}
	}
	if Free(piece.Notes) {
		t.Error("it is still free")
	}
}
