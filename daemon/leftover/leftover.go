// Package leftover keeps a note on disk of what is sounding, so that the start
// after a crash or kill -9 can silence it.
package leftover

import (
	"io"
	"os"
	"path/filepath"

	"continuo/model/music"
)

// sounding holds a bit for each key of each channel.
type sounding [music.Channels * 128 / 8]byte

func (s *sounding) place(channel music.Channel, pitch music.Pitch) (cell *byte, bit byte) {
	return &s[int(channel)*128/8+int(pitch)/8], 1 << (pitch % 8)
}

// Journal is the file. It exists only while a daemon runs, or after one has died.
// It belongs to one goroutine.
type Journal struct {
	file                    *os.File
	now, inherited, written sounding
	crashed                 bool
}

// Open starts a journal, and reads the one that a crash left at the path.
func Open(path string) (*Journal, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file}
	_, err = io.ReadFull(file, j.inherited[:])
	j.crashed, j.written = err == nil, j.inherited
	if _, err = file.WriteAt(j.written[:], 0); err != nil {
		return nil, err
	}
	return j, nil
}

// Releases returns the messages that silence what the last run left, or none if it ended cleanly.
// The note-offs are for synths that ignore all-notes-off, and the controllers for a note not yet written down.
func (j *Journal) Releases() (messages []music.Message) {
	if !j.crashed {
		return nil
	}
	for channel := range music.Channel(music.Channels) {
		for pitch := range music.Pitch(128) {
			if cell, bit := j.inherited.place(channel, pitch); *cell&bit != 0 {
				messages = append(messages, music.NoteOff(channel, pitch))
			}
		}
		for _, controller := range []byte{music.ControlSustain, music.ControlSostenuto, music.ControlAllNotesOff} {
			messages = append(messages, music.Control(channel, controller, 0))
		}
	}
	return messages
}

// Settle records that the Releases have reached a listener.
func (j *Journal) Settle() { j.inherited, j.crashed = sounding{}, false }

// Sent records a message that has left.
func (j *Journal) Sent(m music.Message) {
	if cell, bit := j.now.place(m.Channel(), m.Pitch()&127); m.StartsNote() {
		*cell |= bit
	} else if m.EndsNote() {
		*cell &^= bit
	}
}

// Flush brings the file up to date. It does not wait for the disk, since the kernel outlives the process.
func (j *Journal) Flush() error {
	both := j.now
	for i := range both {
		both[i] |= j.inherited[i]
	}
	if both == j.written {
		return nil
	}
	j.written = both
	_, err := j.file.WriteAt(j.written[:], 0)
	return err
}

// Close removes the file, unless something is still to be silenced.
func (j *Journal) Close() error {
	err := j.Flush()
	j.file.Close()
	if err == nil && !j.crashed && j.now == (sounding{}) {
		_ = os.Remove(j.file.Name()) // a second daemon of the same name may have done so
	}
	return err
}
