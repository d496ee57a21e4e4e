// Package jack gives MIDI ports on a running JACK server. It loads libjack at
// run time, so it needs no cgo, and it never starts a server.
//
// An incoming event is stamped with the time of its frame. An outgoing one
// leaves exactly one period after the frame of its time, so an answer sent with
// the time of its cause keeps that cause's frame offset.
package jack
