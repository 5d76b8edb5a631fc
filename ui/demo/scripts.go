package demo

import (
	"strings"
	"time"

	"roost/signals"
)

// A beat is one step of a turn: the agent works for a while, asks if it has a menu, and then prints.
type beat struct {
	doing string
	takes time.Duration
	menu  *menu
	print string // each line's first character picks its style: see styled
}

// A menu's last choice is a refusal, which ends the turn.
type menu struct {
	subject, question string
	choices           []string
}

type script struct {
	task, model string
	beats       []beat
}

const second = time.Second

func approval(command string) *menu {
	return &menu{command, "Run this command?", []string{"Yes", "Yes, and do not ask again", "No, and say what to do instead"}}
}

// tour is the sessions that the demo opens with.
func tour() []script {
	return []script{
		{"bump the Go toolchain", "swift", []beat{
			{"Editing go.mod", second / 2, nil, "● Edit go.mod\n-go 1.25\n+go 1.26"},
			{"Running the tests", second, nil, "● Run go test ./...\n ok  shop/cart   0.21s\n ok  shop/auth   1.04s"},
			{"", 0, nil, "✓ Go 1.26 is in, and all tests pass"},
		}},
		{"publish the docs", "swift", []beat{
			{"Building the site", second, nil, "● Run make site\n 42 pages built"},
			{"Uploading", second, nil, "✗ Upload refused: the token has expired"},
		}},
		{"document the orders API", "swift", []beat{
			{"Reading orders/handler.go", 6 * second, nil, "● Read orders/handler.go\n 6 routes"},
			{"Writing docs/orders.md", 14 * second, nil, "● Write docs/orders.md\n+# Orders\n+`POST /orders` places an order."},
			{"Checking the examples", 12 * second, nil, "✓ docs/orders.md covers all 6 routes"},
		}},
		{"add rate limits", "deep", []beat{
			{"Reading server.go", 2 * second, nil, "● Read server.go\n 14 routes, none limited"},
			{"Editing limiter.go", 12 * second, nil, "● Write limiter.go\n+func limit(next http.Handler) http.Handler {\n+    bucket := rate.NewLimiter(10, 30)"},
			{"Writing limiter_test.go", 8 * second, approval("go get golang.org/x/time/rate"), "● Run go get golang.org/x/time/rate"},
			{"Running the tests", 4 * second, nil, "✓ Every route allows 10 requests a second"},
		}},
		{"upgrade postgres", "deep", []beat{
			{"Reading compose.yaml", second, nil, "● Read compose.yaml\n postgres:14, with 3 extensions"},
			{"Comparing versions", second, &menu{"postgres:14 in compose.yaml", "Which version do you want?", []string{"17, the newest", "16, as in staging", "Leave it at 14"}}, "● Edit compose.yaml"},
			{"Migrating the test database", 6 * second, nil, "✓ Upgraded, and the migrations apply"},
		}},
		{"fix flaky auth test", "swift", []beat{
			{"Reading auth/session_test.go", second / 2, nil, "● Read auth/session_test.go\n TestExpiry sleeps, and races the clock"},
			{"Editing auth/session_test.go", second / 2, nil, "● Edit auth/session_test.go\n-time.Sleep(50 * time.Millisecond)\n+clock.Advance(session.Lifetime)\n+<-session.Expired()"},
			{"Preparing to test", second / 2, approval("go test -count=100 ./auth"), "● Run go test -count=100 ./auth"},
			{"Running the test 100 times", 4 * second, nil, " ok  shop/auth   3.92s\n\n✓ TestExpiry passed 100 times in a row"},
		}},
	}
}

// turnFor returns the beats for a task or a reply. One that mentions tests asks before it runs them.
func turnFor(text string) []beat {
	for _, s := range tour() {
		if s.task == text {
			return s.beats
		}
	}
	beats := []beat{
		{"Reading the code", second, nil, "● Search the repository\n 3 files match"},
		{"Editing main.go", second, nil, "● Edit main.go\n+// The demo only pretends."},
	}
	if strings.Contains(strings.ToLower(text), "test") {
		beats = append(beats, beat{"Preparing to test", second / 2, approval("go test ./..."), "● Run go test ./...\n ok  shop   0.40s"})
	}
	return append(beats, beat{print: "✓ Done: " + signals.Inert(text, 60)})
}
