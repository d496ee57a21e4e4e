package terminal

import (
	"strings"
	"testing"

	"continuo/daemon/live"
)

func TestNoticesStayTextAndReplaceTheStatusLine(t *testing.T) {
	var out strings.Builder
	screen := New(&out)
	screen.draw("a long line")
	screen.draw("short")
	screen.print("port \x1b]0;x\a\u202e é")
	if want := "\r\ra long line\rshort      \rshort\r     \rport ?]0;x?? é\n"; strings.Replace(out.String(), "a long line", "", 1) != want {
		t.Errorf("got %q", out.String())
	}
}

func TestTheLineFitsAndStartsWithWhatIsWrong(t *testing.T) {
	if got := Line(&live.Status{}, 40); got != "2 to fix: run 'continuo doctor' | no not" {
		t.Errorf("got %q", got)
	}
}
