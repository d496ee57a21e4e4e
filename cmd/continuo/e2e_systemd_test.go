//go:build linux

package main

import (
	"os"
	"strings"
	"testing"

	"continuo/model/testkit"
	"continuo/ports/rig"
)

// systemdScript follows docs/install.md, as an ordinary user with a service manager of their own.
const systemdScript = `
await() { for i in $(seq 300); do eval "$1" && return; sleep 0.1; done; echo "never: $1"; cat log; exit 1; }
mkdir -p /etc /run/systemd/system /run/user /usr/local/bin .config/systemd/user .config/continuo
echo player:x:1000:1000::/test:/bin/sh >/etc/passwd
mv /bin/continuo /usr/local/bin; mv continuo.service .config/systemd/user
echo 'model = "/test/small"' >.config/continuo/config.toml
printf '[Unit]\n' | tee .config/systemd/user/default.target >.config/systemd/user/basic.target
mount -t cgroup2 none /sys/fs/cgroup; mkdir /sys/fs/cgroup/user; echo $$ >/sys/fs/cgroup/user/cgroup.procs
chmod 777 /dev/snd/seq /tmp; chown -R 1000 /test /run/user /sys/fs/cgroup/user
export XDG_RUNTIME_DIR=/run/user
service() { su player -c "systemctl --user $* continuo"; }
su player -c 'systemd --user' >log 2>&1 &
await '[ -S /run/user/systemd/private ]'
await 'service enable --now'
running='/usr/local/bin/continuo doctor 2>&1 | grep -q "running on" && aconnect -o | grep -q "Continuo In"'
await "$running"
first=$(service show --value -p MainPID); kill -KILL $first
await '[ $(service show --value -p NRestarts) = 1 ]'
await "$running"
service stop; service show -p Result -p ActiveState -p UnitFileState
`

func TestE2ESystemdStartsRestartsAndStopsIt(t *testing.T) {
	testkit.Peers(t, "/lib/systemd/systemd", "systemctl")
	unit, err := os.ReadFile("../../packaging/continuo.service")
	if err != nil {
		t.Fatal(err)
	}
	output := rig.Guest{
		Programs: []string{builtBinary(t), "/lib/systemd/systemd", "systemctl"},
		Files:    map[string][]byte{"continuo.service": unit, "small": modelWithFewChords(t)},
		Script:   systemdScript,
	}.Run(t)
	for _, want := range []string{"Result=success", "ActiveState=inactive", "UnitFileState=enabled"} {
		if !strings.Contains(output, want) {
			t.Errorf("no %s in:\n%s", want, output)
		}
	}
}
