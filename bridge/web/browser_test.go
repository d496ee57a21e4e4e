package web

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"continuo/bridge/web/chart"
	"continuo/daemon/demo"
	"continuo/model/atlas"
	"continuo/model/music"
	"continuo/model/testkit"
)

// TestPageInChromium runs browser/page.test.js against a daemon, with a second
// server through which the script acts as the MIDI keyboard and the network.
func TestPageInChromium(t *testing.T) {
	testkit.Peers(t, "chromium", "node")
	if _, err := os.Stat("node_modules/playwright-core"); err != nil {
		testkit.Missing(t, "playwright-core: run npm ci in bridge/web")
	}
	t.Parallel()
	r, folder, a := start(t).withMap(), t.TempDir(), sharedAtlas()
	sheet, err := chart.Formats[".html"](&chart.Sheet{Map: chart.MapOf(a), Route: chart.RouteOf(a, markup, atlas.Trace(&music.Piece{Notes: demo.Phrase()}), nil)})
	check(t, err)
	check(t, os.WriteFile(filepath.Join(folder, "map.html"), sheet, 0o600))
	check(t, os.WriteFile(filepath.Join(folder, "song.mid"), song(t), 0o600))

	address, backstage := r.listener.Addr().String(), http.NewServeMux()
	backstage.HandleFunc("/down", func(http.ResponseWriter, *http.Request) { r.Close() })
	backstage.HandleFunc("/up", func(http.ResponseWriter, *http.Request) { r.listen(address, r.session) })
	backstage.HandleFunc("/midi/{status}/{a}/{b}", func(_ http.ResponseWriter, request *http.Request) {
		value := func(name string) byte {
			n, _ := strconv.Atoi(request.PathValue(name))
			return byte(n)
		}
		r.port.Play(music.Message{Status: value("status"), Data1: value("a"), Data2: value("b")})
	})
	server := httptest.NewServer(backstage)
	defer server.Close()

	chromium, _ := exec.LookPath("chromium")
	node := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", "browser/page.test.js")
	node.Env = append(os.Environ(), "CHROMIUM="+chromium, "PAGE="+r.URL(), "BACKSTAGE="+server.URL, "FILES="+folder, "MARKUP="+markup)
	out, err := node.CombinedOutput()
	t.Logf("\n%s", out)
	check(t, err)
}
