package corpus

import (
	"fmt"
	"slices"
	"strings"

	"continuo/model/music"
	"continuo/ports/midifile"
)

// Instrument is one of a fixed set, to which every pitched part is matched.
type Instrument string

// instruments gives each one's General MIDI programs, counted from 1, and its other names.
// The first to claim a program has it.
var instruments = []struct {
	name        Instrument
	first, last byte
	aliases     string
}{
	{"harpsichord", 7, 8, "cembalo clavecin clavichord clavinet"},
	{"piano", 1, 6, "pianoforte fortepiano klavier pno keyboard keys rhodes"},
	{"mallets", 9, 16, "celesta glockenspiel vibraphone vibes marimba xylophone bells"},
	{"accordion", 22, 24, "akkordeon bandoneon harmonica"},
	{"organ", 17, 21, "organo orgel orgue harmonium"},
	{"guitar", 25, 32, "guitare gitarre chitarra gtr lute banjo mandolin ukulele"},
	{"bass", 33, 40, "bassguitar electricbass"},
	{"violin", 41, 41, "violins violino violini violon geige fiddle vln"},
	{"viola", 42, 42, "violas bratsche vla"},
	{"cello", 43, 43, "cellos celli violoncello violoncelle"},
	{"contrabass", 44, 44, "doublebass contrabasso kontrabass contrebasse"},
	{"harp", 47, 47, "harpe harfe arpa"},
	{"timpani", 48, 48, "pauken timbales"},
	{"strings", 45, 52, "streicher archi cordes orchestra"},
	{"voice", 53, 55, "vocal voix voce stimme singstimme gesang chant canto choir chorus soprano mezzo alto contralto tenor baritone"},
	{"trombone", 58, 58, "posaune"},
	{"tuba", 59, 59, "euphonium"},
	{"trumpet", 57, 60, "tromba trompete trompette cornet"},
	{"horn", 61, 61, "horns corno corni cor"},
	{"brass", 62, 64, ""},
	{"saxophone", 65, 68, "sax saxofon"},
	{"oboe", 69, 70, "oboes oboi hautbois englishhorn coranglais"},
	{"bassoon", 71, 71, "fagott fagotto fagotti basson"},
	{"clarinet", 72, 72, "clarinetto klarinette"},
	{"flute", 73, 80, "flauto flauti flote piccolo recorder whistle"},
	{"synth", 81, 104, "synthesizer pad"},
	{"other", 1, 128, ""},
}

type alias struct {
	spelling
	instrument Instrument
}

var aliases = func() (all []alias) {
	for _, known := range instruments {
		for _, name := range append(strings.Fields(known.aliases), string(known.name)) {
			all = append(all, alias{spell(name), known.name})
		}
	}
	return all
}()

// matchInstrument tries each word of a name, and each pair run together. The
// nearest wins, then a pair, and a register loses: a bass clarinet is a clarinet.
func matchInstrument(name string) (found Instrument) {
	best, words := 2.0, wordsOf(name)
	try := func(text string, handicap float64) {
		word := spell(text)
		for _, known := range aliases {
			if distance, near := word.near(known.spelling, NameDistance); near && distance+handicap < best {
				best, found = distance+handicap, known.instrument
			}
		}
	}
	for i, word := range words {
		if i > 0 {
			try(words[i-1]+word, -0.01)
		}
		if slices.Contains([]string{"soprano", "alto", "tenor", "baritone", "bass"}, word) {
			try(word, 1)
		} else {
			try(word, 0)
		}
	}
	return found
}

// ParseInstrument matches a name as a track's would be.
func ParseInstrument(name string) (Instrument, error) {
	if found := matchInstrument(name); found != "" {
		return found, nil
	}
	var names []string
	for _, known := range instruments {
		names = append(names, string(known.name))
	}
	return "", fmt.Errorf("no instrument is called %q: there are %s", name, strings.Join(names, ", "))
}

// line is one channel of one track.
type line struct {
	track   int
	channel music.Channel
}

// instrumentsOf matches each part by its track's name, or else by its channel's first program.
func instrumentsOf(file *midifile.File, notes []music.Note) map[line]Instrument {
	var programs [music.Channels]byte // counted from 1
	named := make([]Instrument, len(file.Tracks))
	for i, track := range file.Tracks {
		named[i] = matchInstrument(track.Name())
		for _, e := range track.Events {
			if e.HasChannel() && e.Kind() == music.StatusProgram && programs[e.Channel()] == 0 {
				programs[e.Channel()] = e.Data1 + 1
			}
		}
	}
	if slices.ContainsFunc(file.Tracks, func(t midifile.Track) bool { return slices.Equal(wordsOf(t.Name()), []string{"tenor"}) }) {
		for i := range named {
			if named[i] == "bass" { // beside a tenor, it is a singer
				named[i] = "voice"
			}
		}
	}
	parts := map[line]Instrument{}
	for _, note := range notes {
		if p := (line{note.Track, note.Channel}); parts[p] == "" {
			parts[p] = named[p.track]
			for i, program := 0, max(programs[p.channel], 1); parts[p] == ""; i++ {
				if known := instruments[i]; known.first <= program && program <= known.last {
					parts[p] = known.name
				}
			}
		}
	}
	return parts
}
