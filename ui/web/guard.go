package web

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Trusted types, with no policy allowed, make the browser itself refuse to turn text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// A browser cannot set a WebSocket's headers, so the page offers its token as a subprotocol with this prefix.
const tokenProtocol = "token."

// A guard keeps out other users of the machine, and other sites in the user's browser.
type guard struct {
	token string
	hosts []string

	seen     chan struct{} // closed once the token has been shown
	markSeen func()
}

func newGuard(port int, token string) *guard {
	g := &guard{token: token, seen: make(chan struct{})}
	g.markSeen = sync.OnceFunc(func() { close(g.seen) })
	for _, name := range []string{"127.0.0.1", "localhost", "[::1]"} {
		if g.hosts = append(g.hosts, name+":"+strconv.Itoa(port)); port == 80 {
			g.hosts = append(g.hosts, name)
		}
	}
	return g
}

// sameSite refuses a request made under another name (DNS rebinding) or from another site's page.
func (g *guard) sameSite(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		foreign := func(origin string) bool { return !strings.EqualFold(origin, "http://"+r.Host) }
		switch {
		case !slices.Contains(g.hosts, strings.ToLower(r.Host)):
			fail(w, refusal{errors.New("the Host must be " + g.hosts[0] + "\nhint: give a tunnel the same port at both ends"), http.StatusForbidden})
		case slices.ContainsFunc(r.Header.Values("Origin"), foreign):
			fail(w, refusal{errors.New("the request comes from another site's page"), http.StatusForbidden})
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (g *guard) authorized(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(shownToken(r)), []byte(g.token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			fail(w, refusal{errors.New("the token is missing or wrong\nhint: roost web prints a new one each time it starts"), http.StatusUnauthorized})
			return
		}
		g.markSeen()
		next.ServeHTTP(w, r)
	})
}

func shownToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	for protocol := range strings.SplitSeq(r.Header.Get("Sec-WebSocket-Protocol"), ",") {
		if token, ok := strings.CutPrefix(strings.TrimSpace(protocol), tokenProtocol); ok {
			return token
		}
	}
	return ""
}
