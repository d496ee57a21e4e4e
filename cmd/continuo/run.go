package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"continuo/bridge/osc"
	"continuo/bridge/web"
	"continuo/configs"
	"continuo/daemon/live"
	"continuo/daemon/lull"
	"continuo/daemon/terminal"
	"continuo/ports"
	"continuo/ports/system"
)

func runCommand() *cobra.Command {
	return asDaemon(&cobra.Command{
		Use:   "run",
		Short: "Play along, over MIDI, OSC and the web page; plain 'continuo' does the same",
		Args:  cobra.NoArgs,
	})
}

type daemonFlags struct {
	midi, in, out, name, takes string
	config                     *string
	osc, oscOut, web           *socketAddress
	model                      func() (string, error)
	change                     func(configs.Presets) (*configs.Change, error)
}

// asDaemon gives a command the daemon's flags and its work.
func asDaemon(cmd *cobra.Command) *cobra.Command {
	f := &daemonFlags{
		osc:    addressFlag(cmd, "osc", defaultOSC, "where to listen for OSC"),
		oscOut: addressFlag(cmd, "osc-out", defaultOSCOut, "where to send OSC"),
		web:    addressFlag(cmd, "web", defaultWeb, "where to serve the page"),
		config: configFlag(cmd), model: modelPathFlag(cmd), change: changeFlags(cmd),
	}
	cmd.Flags().StringVar(&f.midi, "midi", "auto", "MIDI system: "+system.Choices)
	cmd.Flags().StringVar(&f.in, "in", "", "listen to the existing MIDI port with this `NAME`, or part of it")
	cmd.Flags().StringVar(&f.out, "out", "", "play to the existing MIDI port with this `NAME`, or part of it")
	cmd.Flags().StringVar(&f.name, "name", "Continuo", "the `NAME` of its own MIDI ports; give a second daemon another")
	cmd.Flags().StringVar(&f.takes, "takes", within(os.UserHomeDir, "Music", "Continuo"), "the `FOLDER` that takes are saved in")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return f.run(cmd) }
	return cmd
}

// within returns a path in one of the user's folders, or "" if there is no such folder.
func within(folder func() (string, error), parts ...string) string {
	root, err := folder()
	if err != nil {
		return ""
	}
	return filepath.Join(root, filepath.Join(parts...))
}

func (f *daemonFlags) start(cmd *cobra.Command, screen *terminal.Terminal) (*live.Session, error) {
	model, err := f.model()
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(*f.config); err != nil && *f.config != "" && cmd.Flags().Changed("config") {
		if _, err := os.Stat(filepath.Dir(*f.config)); err != nil {
			return nil, fmt.Errorf("--config %s: there is no such folder", *f.config)
		}
		screen.Notice(*f.config + " does not exist yet, so the defaults apply")
	}
	if info, err := os.Stat(f.takes); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("--takes %s is a file, not a folder", f.takes)
	}
	return live.Start(live.Options{
		Open: func(o ports.Options) (ports.Port, error) {
			o.In, o.Out = f.in, f.out
			return system.Open(f.midi, o)
		},
		Name: f.name, Config: *f.config, Model: model, Place: placer(cmd), Flags: f.change, Takes: f.takes,
		Journals: within(os.UserCacheDir, "continuo"), Notice: screen.Notice,
	})
}

func (f *daemonFlags) run(cmd *cobra.Command) (err error) {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must not end the daemon with notes on
	ctx, stop := untilInterrupted(cmd)
	defer stop()
	screen := terminal.New(cmd.ErrOrStderr())
	session, err := f.start(cmd, screen)
	if err != nil {
		return err
	}
	// The session closes first, so that the front ends can pass on its last releases.
	var afterwards []func()
	defer func() {
		err = errors.Join(err, session.Close())
		for _, finish := range afterwards {
			finish()
		}
	}()
	status, err := session.Status()
	if err != nil {
		return err
	}
	where := whereabouts{MIDI: status.Ports, OSC: "off", OSCOut: f.oscOut.String(), Web: "off", Config: *f.config, Takes: f.takes}
	server, err := osc.Listen(string(*f.osc), string(*f.oscOut), session)
	if errors.Is(err, osc.ErrOut) {
		return fmt.Errorf("--osc-out: %w", err)
	} else if err != nil {
		return cannotListen("osc", f.osc, err)
	}
	if afterwards = append(afterwards, server.Close); server.Addr().IsValid() {
		where.OSC = server.Addr().String()
	}
	if *f.web != "" {
		page, err := web.Listen(string(*f.web), session, server.Addr())
		if err != nil {
			return cannotListen("web", f.web, err)
		}
		afterwards, where.Web = append(afterwards, page.Close), page.URL()
	}
	if err := report(cmd, where, where.String()); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "ready, in %s mode; Ctrl-C stops\n", status.Settings.Mode)
	afterwards = append(afterwards, showUntilClosed(screen, session))
	lull.Keep(ctx, func() bool { return session.Silent(2 * time.Second) })
	return nil
}

// showUntilClosed returns a function that waits for the last notices, but not for a terminal that has been paused.
func showUntilClosed(screen *terminal.Terminal, session *live.Session) (wait func()) {
	shown := make(chan struct{})
	go func() {
		defer close(shown)
		screen.Follow(session)
	}()
	return func() {
		select {
		case <-shown:
		case <-time.After(time.Second):
		}
	}
}

// whereabouts is where a daemon can be reached.
type whereabouts struct {
	MIDI   ports.Info `json:"midi"`
	OSC    string     `json:"osc"`
	OSCOut string     `json:"osc_out"`
	Web    string     `json:"web"`
	Config string     `json:"config"`
	Takes  string     `json:"takes"`
}

func (w whereabouts) String() string {
	var text strings.Builder
	for _, line := range [][2]string{
		{"midi", live.DescribePorts(w.MIDI)}, {"osc", w.OSC}, {"osc-out", w.OSCOut}, {"web", w.Web}, {"config", w.Config}, {"takes", w.Takes},
	} {
		fmt.Fprintf(&text, "%-8s %s\n", line[0], terminal.Plain(cmp.Or(line[1], "none")))
	}
	return text.String()
}
