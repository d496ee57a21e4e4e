package rig

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"continuo/model/testkit"
)

// Guest is an emulated Linux machine with an ALSA sequencer, busybox, aconnect,
// aplaymidi, arecordmidi and aseqdump, and no network but its own loopback.
// It shows behaviour, never timing.
type Guest struct {
	Programs []string          // names or paths on the host; they go on the guest's PATH, with their libraries
	Files    map[string][]byte // by name; they go in /test, where the script starts
	Script   string            // for busybox sh
}

const (
	guestLimit  = 5 * time.Minute
	guestMarker = "CONTINUO_IN_GUEST"
	alsaConfig  = "/usr/share/alsa/alsa.conf"
	succeeded   = "the guest's script ended with status 0"
)

var (
	guestTools   = []string{"busybox", "aconnect", "aplaymidi", "arecordmidi", "aseqdump"}
	guestModules = []string{"soundcore", "snd", "snd-timer", "snd-hrtimer", "snd-seq-device", "snd-seq", "snd-seq-dummy"}
	guestInit    = `#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin HOME=/test ` + guestMarker + `=1
mkdir -p /proc /sys /dev /tmp
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
for module in ` + strings.Join(guestModules, " ") + `; do insmod /modules/$module.ko; done
ip link set lo up
cd /test; sh /test/.script; status=$?
echo; echo "the guest's script ended with status $status"
poweroff -f
`
)

// Run boots the guest and returns what the script printed. The script must succeed.
func (g Guest) Run(t testing.TB) string {
	t.Helper()
	testkit.Peers(t, append([]string{"qemu-system-x86_64", "ldd"}, guestTools...)...)
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the guest runs the host's programs, so it needs linux/amd64")
	}
	cache, err := os.UserCacheDir()
	folder := filepath.Join(cache, "continuo", "guest")
	if _, missing := os.Stat(folder); err != nil || missing != nil {
		testkit.Missing(t, "no guest kernel in "+folder+": run .ci/guest-kernel")
	}
	disk := filepath.Join(t.TempDir(), "initrd")
	if err := os.WriteFile(disk, cpio(g.contents(t, folder)), 0o600); err != nil {
		t.Fatal(err)
	}
	qemu := Start(t, "qemu-system-x86_64", "-accel", "tcg", "-m", "1024", "-smp", "2", "-nodefaults", "-nic", "none",
		"-display", "none", "-serial", "stdio", "-no-reboot", "-kernel", filepath.Join(folder, "vmlinuz"), "-initrd", disk,
		"-append", "console=ttyS0 quiet loglevel=1 panic=-1 no_timer_check")
	qemu.Wait(guestLimit)
	output, _, ok := strings.Cut(strings.ReplaceAll(qemu.Output(), "\r", ""), succeeded)
	if !ok {
		t.Fatalf("the guest's script failed:\n%s", output)
	}
	return output
}

// InGuest moves a top-level test into the guest. There it returns true. On the
// host it runs the test in a guest, fails if that does, and returns false.
func InGuest(t *testing.T, programs ...string) bool {
	t.Helper()
	if os.Getenv(guestMarker) != "" {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	script := fmt.Sprintf("%s -test.v -test.run '^%s$'", filepath.Base(self), t.Name())
	output := Guest{Programs: append(programs, self), Script: script}.Run(t)
	if t.Log(output); !strings.Contains(output, "--- PASS: "+t.Name()+" ") {
		t.Error("the test did not run in the guest")
	}
	return false
}

var libraryPath = regexp.MustCompile(`(/\S+) \(0x`)

// contents returns the guest's files by path.
func (g Guest) contents(t testing.TB, kernelFolder string) map[string][]byte {
	files := map[string][]byte{"/init": []byte(guestInit), "/test/.script": []byte(g.Script)}
	add := func(host, guest string) {
		data, err := os.ReadFile(host)
		if err != nil {
			t.Fatal(err)
		}
		files[guest] = data
	}
	add(alsaConfig, alsaConfig)
	for _, module := range guestModules {
		add(filepath.Join(kernelFolder, module+".ko"), "/modules/"+module+".ko")
	}
	for _, program := range slices.Concat(guestTools, g.Programs) {
		found, err := exec.LookPath(program)
		if err != nil {
			t.Fatal(err)
		}
		add(found, "/bin/"+filepath.Base(program))
		libraries, _ := exec.Command("ldd", found).Output() // fails for a static program, which needs none
		for _, match := range libraryPath.FindAllStringSubmatch(string(libraries), -1) {
			add(match[1], match[1])
		}
	}
	for name, data := range g.Files {
		files["/test/"+name] = data
	}
	return files
}

// cpio packs files, all executable, in the "newc" format that Linux boots from.
func cpio(files map[string][]byte) []byte {
	const fileMode, folderMode = 0o100755, 0o040755
	modes := map[string]int{}
	for name := range files {
		modes[name] = fileMode
		for folder := path.Dir(name); folder != "/"; folder = path.Dir(folder) {
			modes[folder] = folderMode
		}
	}
	var archive bytes.Buffer
	pad := func() { archive.Write(make([]byte, -archive.Len()&3)) }
	for i, name := range append(slices.Sorted(maps.Keys(modes)), "/TRAILER!!!") {
		archive.WriteString("070701")
		for _, field := range [13]int{0: i + 1, 1: modes[name], 4: 1, 6: len(files[name]), 11: len(name)} {
			fmt.Fprintf(&archive, "%08X", field) // inode, mode, links, size, and the name's size with its zero
		}
		archive.WriteString(name[1:] + "\x00")
		pad()
		archive.Write(files[name])
		pad()
	}
	return archive.Bytes()
}
