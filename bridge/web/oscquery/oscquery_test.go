package oscquery

import (
	"encoding/json"
	"errors"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"continuo/bridge/osc"
	"continuo/configs"
)

func get(settings configs.Settings, target string) (int, string) {
	w := httptest.NewRecorder()
	Handler(func() (configs.Settings, error) { return settings, nil }, netip.MustParseAddrPort("127.0.0.1:7001")).ServeHTTP(w, httptest.NewRequest("GET", target, nil))
	return w.Code, w.Body.String()
}

func TestQueries(t *testing.T) {
	for _, c := range []struct {
		target string
		code   int
		holds  string
	}{
		{"/?HOST_INFO", 200, `"OSC_IP":"127.0.0.1","OSC_PORT":7001,"OSC_TRANSPORT":"UDP"`},
		{"/continuo?HOST_INFO", 200, `"NAME":"Continuo"`},
		{"/", 200, `"FULL_PATH":"/continuo/set/mode"`},
		{"/continuo/set/amount?VALUE", 200, `{"VALUE":[0.5]}`},
		{"/continuo/set/amount/?RANGE", 200, `{"RANGE":[{"MAX":1,"MIN":0}]}`},
		{"/continuo/set/parts?RANGE", 200, `"VALS":["both","bass","chords"]`},
		{"/continuo/nearest?TYPE", 200, `"` + strings.Repeat("f", 50) + `"`},
		{"/continuo/panic?VALUE", 204, ""},
		{"/continuo/panic?COLOUR", 400, "VALUE"},
		{"/continuo/nothing/here", 404, "no such"},
	} {
		if code, body := get(configs.Defaults(), c.target); code != c.code || !strings.Contains(body, c.holds) {
			t.Errorf("%s gives %d %.200s", c.target, code, body)
		}
	}
}

func TestEveryAddressThatIsTakenIsListed(t *testing.T) {
	for _, address := range osc.Addresses {
		code, _ := get(configs.Defaults(), strings.Replace(address.Path, osc.SettingName, "mode", 1))
		if taken := address.Role != osc.Reply && address.Role != osc.Stream; (code == 200) != taken {
			t.Errorf("%s gives %d", address.Path, code)
		}
	}
}

// A client sends back the value that it was given, in the type that it was given.
func TestEveryValueCanBeSentBack(t *testing.T) {
	turned := configs.Defaults()
	for _, row := range configs.Table {
		row.Turn(&turned, 0.7)
	}
	for _, settings := range []configs.Settings{configs.Defaults(), turned} {
		for _, row := range configs.Table {
			var got struct {
				Type  string
				Value []any
			}
			_, body := get(settings, "/continuo/set/"+row.Name)
			if err := json.Unmarshal([]byte(body), &got); err != nil || len(got.Type) != len(got.Value) {
				t.Fatalf("%s is %s; error %v", row.Name, body, err)
			}
			_, isText := got.Value[0].(string)
			again := settings
			var change configs.Change
			if err := errors.Join(change.Set(row.Name, configs.TextOf(got.Value)), change.Apply(&again)); err != nil || row.Format(&again) != row.Format(&settings) || isText != (got.Type == "s") {
				t.Errorf("%s is %s, and comes back as %s; error %v", row.Name, body, row.Format(&again), err)
			}
		}
	}
}
