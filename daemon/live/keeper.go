package live

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"continuo/configs"
	"continuo/daemon/engine"
	"continuo/daemon/take"
	"continuo/model/saved"
)

// settleTime lets an editor finish writing a file before it is read.
const settleTime = 100 * time.Millisecond

type modelInUse struct {
	*saved.Model
	path string // "" for the built-in one
}

// keeper looks after the session's files.
type keeper struct {
	session             *Session
	options             Options
	rebound, saveWanted signal
	stop, stopped       chan struct{}
	watcher             watcher

	config      atomic.Pointer[configs.File]
	configFault atomic.Pointer[error]
	model       atomic.Pointer[modelInUse]
	bindings    []configs.Binding // as last announced

	saving     sync.Mutex
	savedCount int
	savedPath  string
}

func newKeeper(s *Session, o Options) (*keeper, error) {
	k := &keeper{session: s, options: o, rebound: newSignal(), saveWanted: newSignal(), stop: make(chan struct{}), stopped: make(chan struct{})}
	config, err := configs.Load(o.Config)
	if err != nil {
		return nil, err
	}
	k.config.Store(config)
	k.bindings = config.Bindings
	model, err := saved.Open(k.modelPath())
	k.model.Store(&modelInUse{model, k.modelPath()})
	return k, err
}

func (k *keeper) modelPath() string {
	if strings.EqualFold(k.options.Model, saved.Default) {
		return ""
	}
	return cmp.Or(k.options.Model, k.config.Load().Model)
}

func (k *keeper) watch() {
	if err := k.watcher.aim(k.options.Config, k.modelPath()); err != nil {
		k.say("changes to the config and the model will not be noticed: %v", err)
	}
}

func (k *keeper) say(format string, values ...any) { k.session.hub.say(fmt.Sprintf(format, values...)) }

func (k *keeper) run() {
	defer close(k.stopped)
	defer k.watcher.close()
	var settled <-chan time.Time
	var configTouched, modelTouched bool
	for {
		select {
		case <-k.stop:
			return
		case <-k.rebound:
			k.saveBindings()
		case <-k.saveWanted:
			if _, err := k.saveTake(); err != nil {
				k.say("the take was not saved: %v", err)
			}
		case <-k.watcher.faults(): // events were lost
			configTouched, settled = true, time.After(settleTime)
		case event := <-k.watcher.events():
			config, model := k.watcher.touches(event, k.options.Config), k.watcher.touches(event, k.modelPath())
			if config || model {
				configTouched, modelTouched, settled = configTouched || config, modelTouched || model, time.After(settleTime)
			}
		case <-settled:
			k.watch() // a folder may have appeared
			before := k.modelPath()
			if configTouched {
				k.reloadConfig()
			}
			if modelTouched || k.modelPath() != before {
				k.watch()
				k.reloadModel()
			}
			configTouched, modelTouched = false, false
		}
	}
}

func (k *keeper) close() {
	close(k.stop)
	<-k.stopped
}

// reloadConfig applies only what the edit changed, so that knobs and flags keep their say on the rest.
func (k *keeper) reloadConfig() {
	if _, err := os.Stat(k.options.Config); err != nil {
		return
	}
	before := k.config.Load()
	after, err := configs.Load(k.options.Config)
	if err == nil {
		if err = k.session.Change(configs.Between(&before.Settings, &after.Settings)); err != nil {
			err = fmt.Errorf("%s: %w", k.options.Config, err)
		}
	}
	if err != nil {
		k.configFault.Store(&err)
		k.say("nothing was changed: %v", err)
		return
	}
	// A file that differs only by what has just been learned is no news.
	expected := *before
	if len(without(k.bindings, after.Bindings))+len(without(after.Bindings, k.bindings)) == 0 {
		expected.Bindings = after.Bindings
	}
	k.config.Store(after)
	if wasBad := k.configFault.Swap(nil) != nil; !wasBad && reflect.DeepEqual(&expected, after) {
		return
	}
	gone, added := without(before.Bindings, after.Bindings), without(after.Bindings, before.Bindings)
	edit := func(c *controls) {
		for _, b := range gone {
			c.unbind(b.Target)
		}
		for _, b := range added {
			c.bind(b)
		}
	}
	known := controls{bindings: slices.Clone(k.bindings)}
	edit(&known)
	k.bindings = known.bindings
	_ = k.session.loop.call(func(l *loop) {
		edit(&l.controls)
		l.controls.programs = after.Programs
		l.publish(Update{Kind: ControlsChanged})
	})
	k.say("read %s", k.options.Config)
}

func without(all, some []configs.Binding) []configs.Binding {
	return slices.DeleteFunc(slices.Clone(all), func(b configs.Binding) bool { return slices.Contains(some, b) })
}

func (k *keeper) reloadModel() {
	path := k.modelPath()
	model, err := saved.Open(path)
	if err != nil {
		k.say("the model was not changed: %v", err)
		return
	}
	mind := k.options.mindOf(model)
	if k.session.Do(func(e *engine.Engine, now time.Duration) { e.Swap(now, mind) }) == nil {
		k.model.Store(&modelInUse{model, path})
		k.session.hub.send(Update{Kind: ModelChanged})
		k.say("now playing %s", cmp.Or(path, "the built-in model"))
	}
}

// saveBindings writes what has been learned or unlearned since it last ran.
func (k *keeper) saveBindings() {
	status, err := k.session.Status()
	if err != nil {
		return
	}
	for _, b := range without(k.bindings, status.Bindings) {
		if !slices.ContainsFunc(status.Bindings, func(kept configs.Binding) bool { return kept.Target == b.Target }) {
			k.saveBinding(b.Target, nil, fmt.Sprintf("%s is no longer on %s", b.Target, b.Control))
		}
	}
	for _, b := range without(status.Bindings, k.bindings) {
		k.saveBinding(b.Target, &b.Control, fmt.Sprintf("learned: %s is on %s", b.Target, b.Control))
	}
	k.bindings = status.Bindings
}

func (k *keeper) saveBinding(target configs.Target, control *configs.Control, news string) {
	err := errors.New("there is no config file")
	if k.options.Config != "" {
		err = configs.SaveBinding(k.options.Config, target, control)
	}
	if err != nil {
		news += fmt.Sprintf(", for this run only: %v", err)
	}
	k.say("%s", news)
}

// saveTake writes nothing if the last file holds it all, so that a bouncing button cannot fill the disk.
func (k *keeper) saveTake() (string, error) {
	if k.options.Takes == "" {
		return "", errors.New("there is no folder for takes: start with --takes FOLDER")
	}
	k.saving.Lock()
	defer k.saving.Unlock()
	if _, err := k.session.Settings(); err != nil { // waits for notes that are still queued
		return "", err
	}
	k.session.pump.catchUp()
	count := k.session.recorder.Count()
	if _, err := os.Stat(k.savedPath); err == nil && count == k.savedCount {
		return k.savedPath, nil
	}
	file, err := k.session.Take()
	if err != nil {
		return "", err
	}
	path, err := take.Write(file, k.options.Takes, time.Now())
	if err != nil {
		return "", err
	}
	k.savedCount, k.savedPath = count, path
	k.say("saved the take as %s", path)
	return path, nil
}
