package web

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
)

// guard keeps other web sites out. Origin stops their scripts, and Host stops
// one that has pointed its own name at this computer.
func guard(address string, next http.Handler) http.Handler {
	names := ownNames(address)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch origin := r.Header.Get("Origin"); {
		case !ownHost(r, names):
			http.Error(w, "refused: the Host is not this computer; open the address that continuo printed", http.StatusForbidden)
		case origin != "" && !strings.EqualFold(origin, "http://"+r.Host):
			http.Error(w, "refused: the Origin is another site", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func hostOf(address string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: address}).Hostname()), ".")
}

// ownNames returns localhost, the name that is listened on, and this computer's name on its network.
func ownNames(address string) []string {
	names := []string{"localhost", hostOf(address)}
	if name, err := os.Hostname(); err == nil {
		name = strings.TrimSuffix(strings.ToLower(name), ".local")
		names = append(names, name, name+".local")
	}
	return names
}

func ownHost(r *http.Request, names []string) bool {
	host := hostOf(r.Host)
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return host != "" && slices.Contains(names, host)
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ip.IsLoopback() || local != nil && local.AddrPort().Addr().Unmap() == ip.Unmap()
}
