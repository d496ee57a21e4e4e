// Package alsa gives MIDI ports on Linux's ALSA sequencer. It speaks to the
// kernel directly, so it needs neither cgo nor libasound.
package alsa
