package musical

import (
	"slices"
	"testing"

	"continuo/configs"
	"continuo/daemon/demo"
	"continuo/model/music"
	"continuo/model/saved"
)

// song is the demo phrase twice over, with its chords as labels.
func song() music.Piece {
	piece := music.Piece{Style: music.Jazz}
	for _, from := range []music.Beats{0, 32} {
		for _, n := range demo.Phrase() {
			n.Start, n.End = n.Start+from, n.End+from
			if piece.Notes = append(piece.Notes, n); n.Pitch < 68 {
				piece.Labels = append(piece.Labels, n)
			}
		}
	}
	return piece
}

func TestFiguresOfAKnownSong(t *testing.T) {
	m, err := saved.Open(saved.Default)
	if err != nil {
		t.Fatal(err)
	}
	modes := []configs.Mode{configs.Reharmonise, configs.Accompany, configs.Suggest}
	if !testing.Short() {
		modes = append(modes, configs.Continue)
	}
	f, err := Judge{Modes: modes, Train: []music.Piece{song()}, Settings: configs.Defaults()}.Run(m, []music.Piece{song()})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []struct {
		mode              configs.Mode
		material, measure string
		who               string
		lowest, highest   float64
	}{
		{configs.Reharmonise, "jazz", "melody notes kept, %", ours, 100, 100},
		{configs.Reharmonise, "chord tracks", "changed by substitute at 0.50, %", ours, 30, 70},
		{configs.Accompany, "jazz", "changes on a bar or half bar, %", original, 100, 100},
		{configs.Suggest, "jazz", "next chord in the top 3, %", "trigram", 100, 100},
		{configs.Continue, "jazz", "note starts a bar", original, float64(len(demo.Phrase()))/8 - 0.01, float64(len(demo.Phrase()))/8 + 0.01},
		{configs.Continue, "jazz", "beats copied from the prompt, %", "repeat", 70, 100},
		{configs.Continue, "jazz", "beats copied from the prompt, %", ours, 0, 30},
	} {
		got, found := f[want.mode.String()][want.material][want.measure][want.who]
		if slices.Contains(modes, want.mode) && (!found || got < want.lowest || got > want.highest) {
			t.Errorf("%+v: got %v", want, got)
		}
	}
}

func TestMovementAndNearestTriad(t *testing.T) {
	if got := movement(music.KeysOf(60, 64, 67), music.KeysOf(60, 65, 69)); got < 0.999 || got > 1.001 {
		t.Errorf("C to F moves %v", got)
	}
	for want, keys := range map[string]music.Keys{"Am": music.KeysOf(45, 60, 64, 67), "C": music.KeysOf(48, 57, 64, 67), "G": music.KeysOf(43, 59, 62, 65)} {
		if got := nearestTriad(keys).String(); got != want {
			t.Errorf("%v is nearest %s, not %s", keys, got, want)
		}
	}
}
