// Package rtmidi gives MIDI ports through RtMidi: CoreMIDI on macOS, WinMM on
// Windows, and ALSA on Linux when built with -tags rtmidi. It needs cgo and a
// C++ compiler; in other builds Open and List say so.
package rtmidi
