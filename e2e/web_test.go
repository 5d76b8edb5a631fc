package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"

	"roost/session/store"
	"roost/signals"
)

// A site is a running roost web.
type site struct {
	*world
	url, host, token string
	stop             func()
}

func (w *world) web(flags ...string) *site {
	w.t.Helper()
	cmd := w.command(append([]string{"web"}, flags...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	check(w.t, err)
	check(w.t, cmd.Start())
	s := &site{world: w, stop: func() {
		if cmd.Process.Signal(syscall.SIGTERM) == nil {
			check(w.t, cmd.Wait())
		}
	}}
	w.t.Cleanup(s.stop)
	s.url, _ = bufio.NewReader(out).ReadString('\n')
	if s.url = strings.TrimSpace(s.url); !matches(`^http://127\.0\.0\.1:\d+/#token=\w{26}$`, s.url) {
		w.t.Fatalf("its first line is %q", s.url)
	}
	s.host, s.token, _ = strings.Cut(strings.TrimPrefix(s.url, "http://"), "/#token=")
	return s
}

// request sends the token, and then the headers, given as names and values. An empty value removes one.
func (s *site) request(method, path, body string, headers ...string) (status int, header http.Header, text string) {
	s.t.Helper()
	r, err := http.NewRequest(method, "http://"+s.host+path, strings.NewReader(body))
	check(s.t, err)
	r.Header.Set("Authorization", "Bearer "+s.token)
	for i := 0; i < len(headers); i += 2 {
		if r.Header.Set(headers[i], headers[i+1]); headers[i+1] == "" {
			r.Header.Del(headers[i])
		}
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	check(s.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	check(s.t, err)
	return response.StatusCode, response.Header, string(data)
}

// expect makes a request whose response must have that status and match pattern.
func (s *site) expect(status int, pattern, method, path, body string, headers ...string) string {
	s.t.Helper()
	got, _, text := s.request(method, path, body, headers...)
	if got != status || !matches(pattern, text) {
		s.t.Fatalf("%s %s %q: %d %.300s, want %d and %q", method, path, headers, got, text, status, pattern)
	}
	return text
}

func TestWebAPIRunsASessionsLife(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	s.write("sub/file", "")
	s.expect(200, `^\[\]$`, "GET", "/api/sessions", "")
	var row store.Row
	check(t, json.Unmarshal([]byte(s.expect(201, "", "POST", "/api/sessions",
		`{"profile": "demo", "model": "swift", "name": "a/b c", "dir": "~/sub", "task": "run the tests"}`)), &row))
	if row.Dir != s.path("sub") || row.Model != "swift" {
		t.Fatalf("started %+v", row)
	}
	path := "/api/sessions/" + url.PathEscape("a/b c")
	asking := s.awaitRow(row.ID, func(r store.Row) bool { return len(r.Choices) == 3 })
	s.expect(200, `"state":"needs-input"`, "GET", "/api/sessions", "")

	s.expect(200, `"held":".+"`, "POST", path+"/send", `{"text": "first"}`)
	s.expect(200, "", "PUT", path+"/replies/1", `{"text": "second"}`)
	s.expect(200, `"text":"second"`, "GET", path+"/replies", "")
	s.expect(200, "", "DELETE", path+"/replies/1", "")
	s.expect(422, `"error":`, "POST", path+"/answer", `{"choice": 1, "dialog": "another"}`)
	s.awaitRow(row.ID, func(r store.Row) bool { asking = r; return r.Queued == 0 })
	s.expect(200, "", "POST", path+"/answer", fmt.Sprintf(`{"choice": 1, "dialog": %q}`, asking.Dialog))
	s.awaitState(row.ID, signals.Done)
	s.expect(200, "Done: run the tests", "GET", path+"/screen?history=1", "")

	s.expect(200, "", "POST", path+"/stop", "")
	s.expect(200, "", "POST", path+"/model", `{"model": "deep"}`)
	s.expect(200, "", "POST", path+"/resume", "")
	s.expect(200, `"model":"deep".*"alive":true`, "GET", path, "")
	s.expect(200, "", "PATCH", path, `{"name": "renamed"}`)
	s.expect(200, "", "DELETE", "/api/sessions/renamed", "")
	s.expect(404, "no session named", "GET", "/api/sessions/"+row.ID, "")
}

func TestWebNeedsTokenHostAndOrigin(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	_, port, _ := strings.Cut(s.host, ":")
	socket := []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA=="}
	for _, wrong := range []struct {
		status      int
		name, value string
	}{
		{401, "Authorization", ""}, {401, "Authorization", "Bearer "}, {401, "Authorization", "Bearer " + s.token[1:]}, {401, "Authorization", s.token},
		{403, "Host", "other.example:" + port}, {403, "Host", "localhost.example:" + port}, {403, "Host", "127.0.0.1:1"},
		{403, "Origin", "http://other.example"}, {403, "Origin", "null"}, {403, "Origin", "http://127.0.0.1:1"}, {403, "Origin", "https://" + s.host},
	} {
		s.expect(wrong.status, `"error":`, "GET", "/api/sessions?token="+s.token, "", wrong.name, wrong.value)
		s.expect(wrong.status, `"error":`, "POST", "/api/sessions", `{"command": ["true"]}`, wrong.name, wrong.value)
		for _, path := range []string{"/api/events", "/api/sessions/x/terminal"} {
			s.expect(wrong.status, `"error":`, "GET", path, "", append(socket, wrong.name, wrong.value)...)
		}
	}
	s.expect(200, `^\[\]$`, "GET", "/api/sessions", "", "Host", "localhost:"+port, "Origin", "http://localhost:"+port)

	status, header, page := s.request("GET", "/", "", "Authorization", "")
	policy := header.Get("Content-Security-Policy")
	if status != 200 || strings.Contains(page, s.token) || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the page has status %d and the policy %q", status, policy)
	}
}

func TestWebNamesBadInput(t *testing.T) {
	s := newWorld(t, `{"agentProfiles": {"keyed": {"command": ["true", "--key=hush"], "env": {"KEY": "hush"}}}}`).web("--no-open")
	s.keylog("a")
	s.expect(400, "not this request's JSON", "POST", "/api/sessions", `{"task": `)
	s.expect(400, `unknown field \\"profil\\"`, "POST", "/api/sessions", `{"profil": "demo"}`)
	s.expect(400, "must be an object", "POST", "/api/sessions", `[]`)
	s.expect(400, `"command\\" takes an array`, "POST", "/api/sessions", `{"command": "ls"}`)
	s.expect(400, `"afterTurn\\" takes true or false`, "POST", "/api/sessions/a/send", `{"afterTurn": "yes"}`)
	s.expect(400, "history takes 1 or 0", "GET", "/api/sessions/a/screen?history=yes", "")
	s.expect(400, "needs a path", "POST", "/api/sessions/a/comment", `{"text": "why?"}`)
	s.expect(400, "needs into and conflicts", "POST", "/api/sessions/a/hand-over", "")
	s.expect(422, `cannot name a machine.*ssh/config"}$`, "POST", "/api/sessions", `{"host": "-x"}`)
	s.expect(400, "more than one", "POST", "/api/sessions", `{} {}`)
	s.expect(422, `"error":"there is no directory.*"hint":`, "POST", "/api/sessions", `{"dir": "missing"}`)
	s.expect(422, "limit of 1 MiB", "POST", "/api/sessions/a/send", `{"text": "`+strings.Repeat("x", store.MaxText+1)+`"}`)
	s.expect(413, "limit of 7 MiB", "POST", "/api/sessions/a/send", strings.Repeat(" ", 8<<20), "Expect", "100-continue")
	s.expect(400, "its number", "DELETE", "/api/sessions/a/replies/x", "")
	s.expect(400, "takes a size", "GET", "/api/sessions/a/terminal?control=0x9999", "")
	s.expect(404, "no GET /api/sessions/a/stop", "GET", "/api/sessions/a/stop", "")
	s.expect(404, "no session named", "POST", "/api/sessions/b/stop", `{"session": "a"}`)
	if rows := s.rows(); len(rows) != 1 || !rows[0].Alive {
		t.Errorf("the rows are %+v", rows)
	}
	if text := s.expect(200, `"keyed"`, "GET", "/api/choices", ""); strings.Contains(text, "hush") {
		t.Errorf("the choices tell a profile's secrets: %s", text)
	}
	_, port, _ := strings.Cut(s.host, ":")
	s.fails("cannot listen on port "+port+".*--port", "web", "--port", port)
	s.fails("70000", "web", "--port", "70000")
}

func TestWebDoesARepeatedRequestOnce(t *testing.T) {
	s := newWorld(t, "").web("--no-open")
	start := func(key string) string {
		return s.expect(201, "", "POST", "/api/sessions", `{"command": ["true"]}`, "Idempotency-Key", key)
	}
	if first, again, other := start("1"), start("1"), start("2"); first != again || first == other || len(s.rows()) != 2 {
		t.Errorf("got %s%s%s", first, again, other)
	}
	s.expect(201, `"name":"different"`, "POST", "/api/sessions", `{"command": ["true"], "name": "different"}`, "Idempotency-Key", "1")
}

func TestWebKeepsTheTokenOutOfTheBrowsersArguments(t *testing.T) {
	s, file := newWorld(t, "").webWithBrowser()
	info, err := os.Stat(file.Path)
	check(t, err)
	if page, _ := os.ReadFile(file.Path); info.Mode() != 0o600 || !strings.Contains(string(page), s.url) {
		t.Errorf("its file has mode %v, and holds %s", info.Mode(), page)
	}
	s.expect(200, "", "GET", "/api/sessions", "")
	if !eventually(func() bool { return !present(file.Path) }) {
		t.Error("the file outlived its use")
	}
}

// webWithBrowser also returns the address that the user's browser is given, with no token in its arguments or environment.
func (w *world) webWithBrowser() (*site, *url.URL) {
	t := w.t
	w.write("browser", "#!/bin/sh\n{ echo \"$@\"; env; } >given.tmp; mv given.tmp given\n")
	w.env = append(w.env, "BROWSER="+w.path("browser"))
	s := w.web()
	if !eventually(func() bool { return w.read("given") != "" }) || strings.Contains(w.read("given"), s.token) {
		t.Fatalf("the browser was given %q", w.read("given"))
	}
	address, _, _ := strings.Cut(w.read("given"), "\n")
	file, err := url.Parse(address)
	check(t, err)
	return s, file
}
