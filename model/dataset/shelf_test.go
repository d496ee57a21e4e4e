package dataset

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"continuo/model/music"
)

func TestPackingLosesNothingAtTheUsualDivisions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, division := range []music.Beats{96, 120, 384, 480, 960} {
		piece := &music.Piece{Name: "name", Style: music.Jazz, Pedal: []music.PedalChange{{At: 1, Down: true}}}
		for tick := 0; tick < 1e6; tick += random.IntN(10000) {
			piece.Notes = append(piece.Notes, music.Note{
				Start: music.Beats(tick) / division, End: music.Beats(tick+random.IntN(5000)) / division, Pitch: music.Pitch(random.IntN(128)),
				Velocity: uint8(random.IntN(128)), Channel: music.Channel(random.IntN(16)), Track: random.IntN(65536),
			})
		}
		piece.Labels = piece.Notes[:3]
		if diff := cmp.Diff(piece, Pack(piece).Piece()); diff != "" {
			t.Errorf("%v ticks a beat: %s", division, diff)
		}
	}
}

func TestASmallCollectionLosesOnlyATenth(t *testing.T) {
	for groups, want := range map[int]int{1: 0, 2: 0, 3: 1, 19: 1, 50: 5, Large / 2: -1} {
		var shelf Shelf
		for i := range 2 * groups {
			shelf = append(shelf, Pack(&music.Piece{Group: fmt.Sprint("song", i/2)}))
		}
		splits := shelf.Divide()
		if want >= 0 && (len(splits[music.Valid]) != 2*want || len(splits[music.Test]) > 0) {
			t.Errorf("%d groups of two: %d pieces are valid and %d test", groups, len(splits[music.Valid]), len(splits[music.Test]))
		}
		for split, pieces := range splits {
			for _, p := range pieces.Pieces() {
				if want < 0 && p.Split() != music.Split(split) || groups == 50 && split == int(music.Valid) && p.Split() == music.Train {
					t.Errorf("%d groups: %s went to %s", groups, p.Group, music.SplitNames[split])
				}
			}
		}
	}
}
