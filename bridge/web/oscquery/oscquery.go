// Package oscquery describes the OSC addresses over HTTP, so that a patcher or
// a control surface can build its own controls.
package oscquery

import (
	"encoding/json"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"continuo/bridge/osc"
	"continuo/configs"
	"continuo/model"
)

// node holds an address's attributes.
type node map[string]any

// The values of ACCESS.
const (
	noValue   = 0
	writeOnly = 2
	readWrite = 3
)

var attributes = []string{"FULL_PATH", "CONTENTS", "TYPE", "ACCESS", "VALUE", "RANGE", "DESCRIPTION"}

// Wanted tells an OSCQuery client from a browser, since both start at "/".
func Wanted(r *http.Request) bool {
	return r.URL.RawQuery == "HOST_INFO" || slices.Contains(attributes, r.URL.RawQuery) ||
		strings.Contains(r.Header.Get("Accept"), "application/json")
}

// Handler serves the tree with the present settings. OSC is listened for at address, if that is valid.
func Handler(settings func() (configs.Settings, error), address netip.AddrPort) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		now, err := settings()
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		answer := tree(&now).find(r.URL.Path)
		switch asked := r.URL.RawQuery; {
		case asked == "HOST_INFO":
			answer = hostInfo(address)
		case answer == nil:
			http.Error(w, "there is no such OSC address", http.StatusNotFound)
			return
		case asked == "":
		case !slices.Contains(attributes, asked):
			http.Error(w, "the attributes are "+strings.Join(attributes, ", "), http.StatusBadRequest)
			return
		case answer[asked] == nil:
			w.WriteHeader(http.StatusNoContent)
			return
		default:
			answer = node{asked: answer[asked]}
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer) // only a client that has gone can fail it
	})
}

func hostInfo(address netip.AddrPort) node {
	info := node{"NAME": "Continuo", "EXTENSIONS": node{"ACCESS": true, "VALUE": true, "RANGE": true, "DESCRIPTION": true}}
	if address.IsValid() {
		info["OSC_PORT"], info["OSC_TRANSPORT"] = address.Port(), "UDP"
		if !address.Addr().IsUnspecified() {
			info["OSC_IP"] = address.Addr().Unmap().String()
		}
	}
	return info
}

func parts(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func (n node) find(path string) node {
	for _, name := range parts(path) {
		contents, _ := n["CONTENTS"].(map[string]node)
		n = contents[name]
	}
	return n
}

// add makes the node at a path, with the containers above it.
func (n node) add(path, help string, access int) node {
	at := ""
	for _, name := range parts(path) {
		if n["CONTENTS"] == nil {
			n["CONTENTS"] = map[string]node{}
		}
		contents := n["CONTENTS"].(map[string]node)
		if at += "/" + name; contents[name] == nil {
			contents[name] = node{"FULL_PATH": at, "ACCESS": noValue}
		}
		n = contents[name]
	}
	n["DESCRIPTION"], n["ACCESS"], n["TYPE"] = help, access, "N"
	return n
}

// tree holds every address that Continuo takes.
func tree(settings *configs.Settings) node {
	root := node{"FULL_PATH": "/", "ACCESS": noValue}
	for _, address := range osc.Addresses {
		stem, forEachSetting := strings.CutSuffix(address.Path, osc.SettingName)
		switch {
		case address.Role == osc.Reply || address.Role == osc.Stream:
		case forEachSetting:
			for _, row := range configs.Table {
				if address.Role == osc.Question {
					root.add(stem+row.Name, address.Help, writeOnly)
				} else {
					root.add(stem+row.Name, row.Help+" It takes "+row.Accepts+".", readWrite).describe(row, settings)
				}
			}
		case address.Types == "":
			root.add(address.Path, address.Help, writeOnly)
		default:
			types, repeats := strings.CutSuffix(address.Types, "...")
			if repeats { // the only lists that are taken are points
				types = strings.Repeat(types, model.Dimensions)
			}
			root.add(address.Path, address.Args+": "+address.Help, writeOnly)["TYPE"] = types
		}
	}
	return root
}

func (n node) describe(row *configs.Setting, settings *configs.Settings) {
	switch row.Kind {
	case configs.Numbers:
		n["TYPE"], n["VALUE"] = strings.Repeat("f", len(settings.Vector)), settings.Vector
	case configs.Number, configs.Whole:
		value, low := json.Number(row.Format(settings)), row.Min
		if row.Zero != "" {
			low = 0
		}
		if value == json.Number(row.Zero) {
			value = "0"
		}
		n["TYPE"], n["VALUE"], n["RANGE"] = "f", []any{value}, []node{{"MIN": low, "MAX": row.Max}}
		if row.Kind == configs.Whole {
			n["TYPE"] = "i"
		}
	default:
		n["TYPE"], n["VALUE"], n["RANGE"] = "s", []any{row.Format(settings)}, []node{{"VALS": row.Choices}}
	}
}
