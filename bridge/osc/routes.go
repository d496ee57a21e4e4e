package osc

import (
	"fmt"
	"strings"

	"continuo/configs"
)

// route is an Address with its NAME filled in.
type route struct {
	*Address
	path    string
	setting *configs.Setting
}

// routes finds where messages go.
type routes struct {
	taken  []*route // those that Continuo serves
	byPath map[string][]*route
}

func newRoutes() routes {
	r := routes{byPath: map[string][]*route{}}
	add := func(found *route) {
		if r.byPath[found.path] = nil; found.serve != nil {
			r.byPath[found.path], r.taken = []*route{found}, append(r.taken, found)
		}
	}
	for i := range Addresses {
		address := &Addresses[i]
		prefix, perSetting := strings.CutSuffix(address.Path, SettingName)
		if !perSetting {
			add(&route{Address: address, path: address.Path})
			continue
		}
		for _, row := range configs.Table {
			add(&route{Address: address, path: prefix + row.Name, setting: row})
		}
	}
	return r
}

// find returns nothing, and no error, for an address that Continuo itself
// sends: a reply to its own traffic, routed back in, would go round for ever.
func (r routes) find(typed []byte) ([]*route, error) {
	if found, ok := r.byPath[string(typed)]; ok {
		return found, nil
	}
	address := string(typed)
	spelt := configs.Spelling(address)
	if found, ok := r.byPath[spelt]; ok || strings.HasPrefix(spelt, Root+"/out/") {
		return found, nil
	}
	if !isPattern(spelt) {
		return nil, r.unknown(address, spelt)
	}
	if err := checkPattern(spelt); err != nil {
		return nil, fmt.Errorf("in the pattern %s, %w", configs.Quote(address), err)
	}
	var found []*route
	for _, candidate := range r.taken {
		if match(spelt, candidate.path) {
			found = append(found, candidate)
		}
	}
	if found == nil {
		return nil, fmt.Errorf("the pattern %s matches no address", configs.Quote(address))
	}
	return found, nil
}

func (r routes) unknown(address, spelt string) error {
	for _, prefix := range []string{Root + "/set/", Root + "/get/"} {
		if name, ok := strings.CutPrefix(spelt, prefix); ok {
			if _, err := configs.Find(name); err != nil {
				return err
			}
		}
	}
	last := spelt[strings.LastIndexByte(spelt, '/')+1:]
	var names []string
	for _, known := range r.taken {
		if known.setting == nil {
			names = append(names, strings.TrimPrefix(known.path, Root+"/"))
		}
	}
	hint := strings.Replace(configs.DidYouMean(last, names), "mean ", "mean "+Root+"/", 1)
	if _, err := configs.Find(last); err == nil {
		hint = " (did you mean " + Root + "/set/" + last + "?)"
	}
	return fmt.Errorf("there is no address %s%s", configs.Quote(address), hint)
}
