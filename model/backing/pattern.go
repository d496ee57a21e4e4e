package backing

import "continuo/model/music"

// Stroke is what the accompaniment strikes on one beat.
type Stroke struct {
	Bass      music.Class
	HasBass   bool
	HasChords bool
}

// Pattern returns the stroke of a style on a beat. A new chord is always struck whole.
func Pattern(style music.Style, chord music.Chord, place music.Place, changed bool) Stroke {
	if changed || place.Downbeat() {
		return Stroke{chord.Bass, true, true}
	}
	fifth := chord.Tones().Snap(67 + music.Pitch(chord.Root)).Class()
	switch style {
	case music.Jazz: // a walking bass: root, third, fifth, third
		if place.Step/place.Pulse%2 == 1 {
			return Stroke{chord.Tones().Snap(64 + music.Pitch(chord.Root)).Class(), true, false}
		}
		return Stroke{fifth, true, place.Strong()}
	case music.Folk: // bass and chord by turns
		return Stroke{fifth, place.Strong(), !place.Strong()}
	case music.Pop:
		return Stroke{chord.Bass, place.Strong(), true}
	case music.AnyStyle:
		return Stroke{chord.Bass, false, place.Strong()}
	default:
		return Stroke{}
	}
}

// Bass returns the bass note of a class, in the octave from E2, or lower if the player is down there.
func Bass(class music.Class, player music.Pitch) music.Pitch {
	return music.Pitch(class).Within(28, 39) + 12*min(max((player-3-music.Pitch(class).Within(28, 39))/12, 0), 1)
}

// Upper returns a chord's upper voices, close together under the player's
// lowest recent note. Voicing every chord in one window leads each voice by the nearest step.
func Upper(chord music.Chord, player music.Pitch, withBass bool) music.Keys {
	const lowestTop, highestTop = 58, 66
	tones := chord.Quality.Tones()
	if withBass && tones.Count() > 3 {
		tones &^= music.ClassesOf(0)
	}
	return tones.Up(int(chord.Root)).From(min(max(player-1, lowestTop), highestTop) - 11)
}
