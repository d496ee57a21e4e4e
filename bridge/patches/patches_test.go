package patches

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"continuo/model/testkit"
)

func TestWriteKeepsAnEditedPatch(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new", "folder")
	paths, err := Write(folder, false)
	check(t, err)
	_, err = Write(folder, false)
	check(t, err)
	edited := paths[len(paths)-1]
	check(t, os.WriteFile(edited, []byte("mine"), 0o600))
	for _, replace := range []bool{false, true} {
		_, err = Write(folder, replace)
		if data, _ := os.ReadFile(edited); errors.Is(err, ErrDiffers) == replace || (string(data) == "mine") == replace {
			t.Errorf("with replace %v: error %v, and the file starts %.10q", replace, err, data)
		}
	}
}

const pdComplaint = `error|couldn't create|connection failed|no method`

func pd(patch string) *exec.Cmd {
	return exec.Command("pd", "-nogui", "-noaudio", "-nomidi", "-noprefs", "-nrt", "-stderr", "-open", patch)
}

func TestPdAbstractionPlaysAndAsks(t *testing.T) {
	testkit.Peers(t, "pd")
	t.Parallel()
	_, port := daemon(t, "")
	patch := filepath.Join(install(t, "pd", port), "test.pd")
	check(t, os.WriteFile(patch, []byte(`#N canvas 0 0 400 300 12;
#X obj 0 0 loadbang;
#X obj 0 0 delay 100;
#X msg 0 0 set thru on \, note 40 99 \, note 40 0 \, chord F#m7/A \, set adventure 0.25 \, get adventure \, predict \, answer;
#X obj 0 0 continuo;
#X obj 0 0 print note;
#X obj 0 0 print stream;
#X obj 0 0 print reply;
#X connect 0 0 1 0;
#X connect 1 0 2 0;
#X connect 2 0 3 0;
#X connect 3 0 4 0;
#X connect 3 1 5 0;
#X connect 3 2 6 0;
`), 0o600))
	expect(t, pd(patch), pdComplaint, `^note: 40 99 1 player`, `^note: 40 0 1 player`, `^stream: heard \S+ 45 `,
		`^reply: value adventure 0.25`, `^reply: prediction 3 `, `^reply: done`)
}

// The help patch gets a few more boxes, which click its messages in turn and listen to its synth.
func TestPdHelpPatchSoundsAndEveryMessageWorks(t *testing.T) {
	testkit.Peers(t, "pd")
	t.Parallel()
	_, port := daemon(t, "")
	patch := filepath.Join(install(t, "pd", port), "continuo-help.pd")
	data, err := os.ReadFile(patch)
	check(t, err)
	boxes := regexp.MustCompile(`(?m)^#X (obj|msg|text|symbolatom) \d+ \d+ (.*);$`).FindAllStringSubmatch(string(data), -1)
	text, next := string(data), len(boxes)
	add := func(object string, from int) int {
		if text += "#X obj 0 0 " + object + ";\n"; from >= 0 {
			text += fmt.Sprintf("#X connect %d 0 %d 0;\n", from, next)
		}
		next++
		return next - 1
	}
	clicker := add("delay 200", add("loadbang", -1))
	for i, box := range boxes {
		switch {
		case box[1] == "msg" && !strings.Contains(box[2], "$"):
			clicker = add("delay 120", clicker)
			text += fmt.Sprintf("#X connect %d 0 %d 0;\n", clicker, i)
		case box[1] == "symbolatom":
			add("print shown", i)
		case strings.HasPrefix(box[2], "clone"):
			add("print loud", add("change", add("> 60", add("env~", i))))
		}
	}
	check(t, os.WriteFile(patch, []byte(text), 0o600))
	expect(t, pd(patch), pdComplaint, `^loud: 1`, `^shown: symbol Am`, `^continuo: prediction 1 `,
		`^continuo: reharmonised `, `^continuo: value mode reharmonise`, `^continuo: state doing`, `(?s)state doing.*loud: 0|loud: 0.*state doing`)
}

func TestSuperColliderExampleGetsAnAnswer(t *testing.T) {
	testkit.Peers(t, "sclang")
	t.Parallel()
	_, port := daemon(t, "")
	folder := install(t, "supercollider", port)
	cmd := exec.Command("sclang", filepath.Join(folder, "continuo.scd"))
	cmd.Env = append(os.Environ(), "HOME="+folder, "XDG_RUNTIME_DIR="+folder, "QT_QPA_PLATFORM=offscreen")
	if os.Geteuid() == 0 {
		cmd.Env = append(cmd.Env, "QTWEBENGINE_DISABLE_SANDBOX=1") // its help browser will not start as root otherwise
	}
	expect(t, cmd, `^ERROR|^WARNING`, `^heard Am`, `^heard G7`, `^expects \S+`, `^plays \d+`)
}
