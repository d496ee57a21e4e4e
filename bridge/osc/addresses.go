package osc

import (
	"continuo/configs"
)

// Role says which way an address is used.
type Role uint8

const (
	// Playing is sent to Continuo, and has no reply. It is served even while a slow question is being answered.
	Playing Role = iota
	// Control is sent to Continuo, and changes how it plays.
	Control
	// Question is sent to Continuo, and never changes the history or sounds a note.
	Question
	// Reply is sent by Continuo to whoever asked, to --osc-out and to subscribers.
	Reply
	// Stream is sent by Continuo, unasked, to --osc-out and to subscribers.
	Stream
)

// Address is one row of Addresses.
type Address struct {
	Path string // a last part of NAME stands for each setting's name
	Role Role
	Args string // for people; brackets mark what may be left out
	// Types holds the usual type tags, with "..." if the last one repeats. Any numeric type serves for any number.
	Types   string
	Help    string
	Example string   // arguments that work, after a setting's name if Path has NAME
	Replies []string // the paths that answer, in order

	serve func(*request) error
}

// Root starts every address.
const Root = "/continuo"

// The addresses that Continuo sends.
const (
	toValue        = Root + "/value/"
	toEmbedding    = Root + "/embedding"
	toFound        = Root + "/found"
	toReharmonised = Root + "/reharmonised"
	toPrediction   = Root + "/prediction"
	toPlanned      = Root + "/planned"
	toFrame        = Root + "/frame"
	toExpected     = Root + "/expected"
	toState        = Root + "/state"
	toSaved        = Root + "/saved"
	toDone         = Root + "/done"
	toError        = Root + "/error"

	outNote       = Root + "/out/note"
	outMIDI       = Root + "/out/midi"
	outHeard      = Root + "/out/heard"
	outChord      = Root + "/out/chord"
	outPrediction = Root + "/out/prediction"
	outBeat       = Root + "/out/beat"
	outKey        = Root + "/out/key"
	outSurprise   = Root + "/out/surprise"
	outMelody     = Root + "/out/melody"
	outNotice     = Root + "/out/notice"
)

// SettingName is the part of a Path that stands for each setting's name.
const SettingName = "NAME"

// statusPath is what AskStatus sends.
const statusPath = Root + "/status"

// examplePoint is a point's worth of numbers, as an Example.
const examplePoint = "0.1 0.1 ..."

// Addresses lists everything that Continuo takes and sends. The manual and OSCQuery derive from it. It is read-only.
var Addresses = []Address{
	{Path: Root + "/note", Role: Playing, Args: "PITCH VELOCITY [CHANNEL]", Types: "ii", Example: "60 100", serve: serveNote,
		Help: "Plays a note into Continuo, as MIDI would. Velocity 0 releases it. Channels are 1 to 16."},
	{Path: Root + "/chord", Role: Playing, Args: "[CHORD]", Types: "s", Example: "F#m7/A", serve: serveChord,
		Help: "Holds this chord in place of the last. With no argument, releases it."},
	{Path: Root + "/hear", Role: Playing, Args: "CHORD", Types: "s", Example: "48 60 64 67", serve: serveHear,
		Help: "Adds a chord to the history, silently."},
	{Path: Root + "/pedal", Role: Playing, Args: "DOWN [CHANNEL]", Types: "i", Example: "0", serve: servePedal,
		Help: "Presses the sustain pedal (1 or 127) or lifts it (0)."},
	{Path: Root + "/midi", Role: Playing, Args: "STATUS [DATA] [DATA]", Types: "iii", Example: "224 0 64", serve: serveMIDI,
		Help: "Any MIDI message but sysex, as numbers or as OSC's MIDI type."},
	{Path: Root + "/transport", Role: Playing, Args: "PLAYING BEATS TEMPO", Types: "iff", Example: "1 16.5 120", serve: serveTransport,
		Help: "The host's position in quarter notes, as a clock source."},
	button(Playing, configs.Beat, "Taps the tempo, or drives the clock if sent on every beat."),
	button(Playing, configs.Downbeat, "Says that the bar starts now."),
	button(Playing, configs.Answer, "Answers now."),
	button(Playing, configs.Reroll, "Tries another answer or reharmonisation."),
	button(Playing, configs.Panic, "Releases every note, and drops the bundles that are waiting for their time."),

	{Path: Root + "/set/" + SettingName, Role: Control, Args: "VALUE", Example: "adventure 0.7", serve: serveSet, Replies: []string{toValue + SettingName},
		Help: "Changes a setting."},
	button(Control, configs.Forget, "Clears the history."),
	{Path: Root + "/vector", Role: Control, Args: "50 numbers", Types: "f...", Example: examplePoint, serve: serveVector,
		Help: "Sets vector, and switches transform to it."},
	{Path: Root + "/preset", Role: Control, Args: "NAME", Types: "s", Example: "noir", serve: servePreset,
		Help: "Chooses a preset."},
	{Path: Root + "/learn", Role: Control, Args: "[NAME]", Types: "s", Example: "amount", serve: serveLearn,
		Help: "Ties the next knob or button that moves to a setting or a button. With no argument, stops waiting."},
	{Path: Root + "/unlearn", Role: Control, Args: "NAME", Types: "s", Example: "amount", serve: serveUnlearn,
		Help: "Frees that knob or button."},
	{Path: Root + "/save", Role: Control, serve: onPress(serveSave), Replies: []string{toSaved},
		Help: "Saves the last 30 minutes as a MIDI file in the takes folder."},
	{Path: Root + "/subscribe", Role: Control, Args: "[PORT]", Types: "i", serve: serveSubscribe,
		Help: "Sends every reply and the stream to a port on the sender's own host: by default, the one it sent from."},
	{Path: Root + "/unsubscribe", Role: Control, Args: "[PORT]", Types: "i", serve: serveUnsubscribe,
		Help: "Stops that."},

	{Path: Root + "/get/" + SettingName, Role: Question, Example: "mode", serve: onPress(serveGet), Replies: []string{toValue + SettingName},
		Help: "A setting's value."},
	{Path: Root + "/predict", Role: Question, Args: "[COUNT]", Types: "i", Example: "5", serve: servePredict, Replies: []string{toPrediction, toDone},
		Help: "The likeliest next chords: 3, or up to 32."},
	{Path: Root + "/continue", Role: Question, Args: "BEATS", Types: "f", Example: "8", serve: serveContinue, Replies: []string{toPlanned, toDone},
		Help: "A continuation, all at once."},
	{Path: Root + "/reharmonise", Role: Question, Args: "CHORD", Types: "s", Example: "G7", serve: serveReharmonise, Replies: []string{toReharmonised},
		Help: "What the present settings would make of a chord."},
	{Path: Root + "/embed", Role: Question, Args: "CHORD", Types: "s", Example: "Am", serve: serveEmbed, Replies: []string{toEmbedding},
		Help: "A chord's place in the chord space."},
	{Path: Root + "/nearest", Role: Question, Args: "50 numbers", Types: "f...", Example: examplePoint, serve: serveNearest, Replies: []string{toFound},
		Help: "The chord nearest to a place."},
	{Path: Root + "/next", Role: Question, serve: onPress(serveNext), Replies: []string{toFrame},
		Help: "Each key's chance of sounding on the next sixteenth."},
	{Path: Root + "/melody", Role: Question, serve: onPress(serveMelody), Replies: []string{toExpected},
		Help: "The likeliest next note of the melody."},
	{Path: statusPath, Role: Question, serve: onPress(serveStatus), Replies: []string{toState, toDone},
		Help: "What it hears, which clock it follows, and why it is silent."},

	{Path: toValue + SettingName, Role: Reply, Args: "VALUE", Help: "A setting's value. It is also streamed when anything else changes the setting."},
	{Path: toPrediction, Role: Reply, Args: "RANK PROBABILITY NAME PITCH...", Types: "ifsi...", Help: "One likely chord; ranks start at 1."},
	{Path: toPlanned, Role: Reply, Args: "START LENGTH PITCH VELOCITY", Types: "ffii", Help: "One note, in beats from the continuation's start."},
	{Path: toReharmonised, Role: Reply, Args: "NAME PITCH...", Types: "si...", Help: "The new chord."},
	{Path: toEmbedding, Role: Reply, Args: "50 numbers", Types: "f...", Help: "Four for each pitch class from C, then register and size."},
	{Path: toFound, Role: Reply, Args: "NAME PITCH...", Types: "si...", Help: "The nearest chord."},
	{Path: toFrame, Role: Reply, Args: "88 numbers", Types: "f...", Help: "A chance for each key, from A0."},
	{Path: toExpected, Role: Reply, Args: "PITCH PROBABILITY", Types: "if", Help: "The likeliest next melody note."},
	{Path: toState, Role: Reply, Args: "NAME TEXT", Types: "ss", Help: "One line of the status. Those named problem say what to put right."},
	{Path: toSaved, Role: Reply, Args: "FILE", Types: "s", Help: "The take's name in the takes folder."},
	{Path: toDone, Role: Reply, Args: "REQUEST", Types: "s", Help: "Ends a reply of several messages, with the address that asked for it."},
	{Path: toError, Role: Reply, Args: "TEXT", Types: "s", Help: "What was wrong with a packet or a message."},

	{Path: outNote, Role: Stream, Args: "PITCH VELOCITY CHANNEL SOURCE", Types: "iiis", Help: "Each note that the MIDI output is sent. SOURCE is player or continuo."},
	{Path: outMIDI, Role: Stream, Args: "STATUS DATA DATA", Types: "iii", Help: "Each other channel message that it is sent, such as the pedal."},
	{Path: outHeard, Role: Stream, Args: "NAME PITCH...", Types: "si...", Help: "Each chord that you play."},
	{Path: outChord, Role: Stream, Args: "NAME PITCH...", Types: "si...", Help: "Each chord of a reharmonisation or an accompaniment."},
	{Path: outPrediction, Role: Stream, Args: "RANK PROBABILITY NAME PITCH...", Types: "ifsi...", Help: "The three likeliest next chords, after each of yours."},
	{Path: outBeat, Role: Stream, Args: "BAR BEAT", Types: "ii", Help: "Each beat, counted from 1, while there is a pulse."},
	{Path: outKey, Role: Stream, Args: "NAME", Types: "s", Help: "The key, when it changes."},
	{Path: outSurprise, Role: Stream, Args: "BITS", Types: "f", Help: "How unexpected each of your melody notes was."},
	{Path: outMelody, Role: Stream, Args: "PITCH PROBABILITY", Types: "if", Help: "The likeliest next melody note, after each of yours."},
	{Path: outNotice, Role: Stream, Args: "TEXT", Types: "s", Help: "What the terminal is told: ports, the config, takes and feedback."},
}

func button(role Role, action configs.Action, help string) Address {
	return Address{Path: Root + "/" + configs.ActionNames[action], Role: role, Help: help, serve: onPress(func(r *request) error {
		if action == configs.Panic {
			r.server.agenda.clear()
		}
		return r.session.Press(action)
	})}
}
