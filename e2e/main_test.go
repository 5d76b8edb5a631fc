// Package e2e tests the real binary on real terminals and sockets.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// binDir holds roost, and this test binary under the name of each scripted agent.
var binDir string

// agents are scripted programs, by name. A test file adds its own in init.
var agents = map[string]func(args []string){}

func TestMain(m *testing.M) {
	if agent, ok := agents[filepath.Base(os.Args[0])]; ok {
		agent(os.Args[1:])
		return
	}
	if err := build(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(binDir)
	// The tests mostly wait, so more run at once than there are processors. A flag still wins.
	_ = flag.Set("test.parallel", strconv.Itoa(max(4, runtime.GOMAXPROCS(0))))
	m.Run()
}

func build() (err error) {
	if binDir, err = os.MkdirTemp("", "roost-e2e"); err != nil {
		return err
	}
	// ROOST_E2E_BINARY names a binary to test, where there is no Go to build one.
	links := map[string]string{"roost": os.Getenv("ROOST_E2E_BINARY")}
	if links["roost"] == "" {
		delete(links, "roost")
		args := append([]string{"build", "-o", filepath.Join(binDir, "roost")}, buildFlags...)
		if out, err := exec.Command("go", append(args, "..")...).CombinedOutput(); err != nil {
			return fmt.Errorf("go build: %w\n%s", err, out)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for name := range agents {
		links[name] = self
	}
	// The tests' PATH holds only these, so that no agent installed here is ever run.
	for _, tool := range []string{
		"sh", "bash", "cat", "cp", "env", "git", "grep", "head", "kill", "ls", "mkdir", "mv", "nohup", "printf", "rm",
		"sed", "seq", "setsid", "sleep", "stty", "tail", "touch", "tr", "true", "false", "uname", "wc", "yes", "basename", "dirname",
	} {
		if path, err := exec.LookPath(tool); err == nil {
			links[tool] = path
		}
	}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(binDir, name)); err != nil {
			return err
		}
	}
	return os.Chmod(binDir, 0o755)
}

// TestScripts runs the stories in testdata/script. In them, ROOST_HOME is $WORK/home, and
// `await PATTERN ARG...` runs roost with those arguments until its output matches.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			w := &world{dir: env.WorkDir, home: filepath.Join(env.WorkDir, "home")}
			w.env = w.baseEnv()
			env.Vars = append(env.Vars, w.env...)
			env.Defer(w.removeAll)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"await": func(ts *testscript.TestScript, _ bool, args []string) {
				for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
					_ = ts.Exec("roost", args[1:]...)
					if matches(args[0], ts.ReadFile("stdout")) {
						return
					} else if time.Now().After(deadline) {
						ts.Fatalf("never matched %q", args[0])
					}
				}
			},
		},
	})
}
