// Package terminal shows a running daemon's notices, and a status line below them.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"

	"continuo/daemon/live"
)

const (
	redrawEvery = 100 * time.Millisecond
	// lastRedraw catches what changes a while after the last note, such as the end of a phrase.
	lastRedraw = 2 * time.Second
)

// Plain replaces whatever a terminal would obey rather than show.
func Plain(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsGraphic(c) {
			return c
		}
		return '?'
	}, text)
}

// Terminal is the daemon's standard error.
type Terminal struct {
	out     io.Writer
	notices chan string
	shown   int // columns of the status line
}

// New returns a terminal that keeps notices until Follow shows them.
func New(out io.Writer) *Terminal { return &Terminal{out: out, notices: make(chan string, 256)} }

// Notice never blocks: a terminal that has been paused loses notices instead.
func (t *Terminal) Notice(text string) {
	select {
	case t.notices <- text:
	default:
	}
}

// columns is 0 if the output is a file or a pipe, which gets no status line.
func (t *Terminal) columns() int {
	file, ok := t.out.(*os.File)
	if !ok {
		return 0
	}
	columns, _, _ := term.GetSize(int(file.Fd()))
	return max(columns, 0)
}

// Follow runs until the session is closed.
func (t *Terminal) Follow(session *live.Session) {
	updates := session.Subscribe()
	var spare []live.Update
	var due <-chan time.Time
	stale, hasLine := true, t.columns() > 0
	if hasLine {
		due = time.After(0)
	}
	for open := true; open; {
		select {
		case text := <-t.notices:
			t.print(text)
		case <-due:
			if status, err := session.Status(); err == nil {
				t.draw(Line(&status, t.columns()-1))
			}
			if due = nil; stale {
				due, stale = time.After(lastRedraw), false
			}
			continue
		case _, open = <-updates.Ready():
			spare = updates.Take(spare)
		}
		if hasLine && !stale {
			due, stale = time.After(redrawEvery), true
		}
	}
	for len(t.notices) > 0 {
		t.print(<-t.notices)
	}
	t.draw("")
}

func (t *Terminal) print(notice string) {
	t.draw("")
	fmt.Fprintln(t.out, Plain(notice))
}

// draw overwrites with spaces, which every terminal understands.
func (t *Terminal) draw(line string) {
	if line == "" && t.shown == 0 {
		return
	}
	fmt.Fprintf(t.out, "\r%-*s\r%s", t.shown, line, line)
	t.shown = len([]rune(line))
}

// Line puts a status into at most that many columns, with what matters most first.
func Line(status *live.Status, columns int) string {
	parts := []string{status.Doing(), status.Hearing(), status.Timing()}
	if n := len(status.Problems()); n > 0 {
		parts = append([]string{fmt.Sprintf("%d to fix: run 'continuo doctor'", n)}, parts...)
	}
	line := []rune(Plain(strings.Join(parts, " | ")))
	return string(line[:min(len(line), max(columns, 0))])
}
