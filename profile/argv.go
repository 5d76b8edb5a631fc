package profile

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	taskMark     = "{task}"
	modelMark    = "{model}"
	thinkingMark = "{thinking}"
	roostMark    = "{roost}"

	conversationMark = "{conversation}"

	// maxTaskArg stays under Linux's 128 KiB limit on one argument.
	maxTaskArg = 120 << 10
)

// Values fill a profile's placeholders. An empty one is unset.
type Values struct {
	Task, Model, Thinking, Cwd, Session, UUID, ConfigPath, MCPMode, MCPNames string

	Roost        string // the running binary's path
	Conversation string // the agent's own id for the conversation that the session is in
	Files        string // the directory of Conversation.Files
}

// pairs lists each placeholder that works inside an element, followed by its value.
func (v Values) pairs() []string {
	return []string{
		modelMark, v.Model, thinkingMark, v.Thinking, "{cwd}", v.Cwd, "{session}", v.Session,
		"{uuid}", v.UUID, "{configPath}", v.ConfigPath, "{mcpMode}", v.MCPMode, "{mcpNames}", v.MCPNames, roostMark, v.Roost,
		conversationMark, v.Conversation, "{files}", v.Files,
	}
}

// Fill replaces the placeholders in text in one pass, so that a value is never read as a template.
// It reports false if one of them is unset.
func (v Values) Fill(text string) (string, bool) {
	if !strings.Contains(text, "{") {
		return text, true
	}
	pairs := v.pairs()
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] == "" && strings.Contains(text, pair[0]) {
			return "", false
		}
	}
	return strings.NewReplacer(pairs...).Replace(text), true
}

// Expand fills an argv template. An element with an unset placeholder goes,
// and a bare {model}, {thinking} or {conversation} takes the flag before it along.
func (v Values) Expand(template []string) []string {
	argv := make([]string, 0, len(template))
	afterFlag := false
	for _, element := range template {
		text, ok := v.Task, v.Task != ""
		if element != taskMark {
			text, ok = v.Fill(element)
		}
		if ok {
			argv = append(argv, text)
		} else if afterFlag && (element == modelMark || element == thinkingMark || element == conversationMark) {
			argv = argv[:len(argv)-1]
		}
		afterFlag = ok && element != "--" && strings.HasPrefix(element, "-") && !strings.Contains(element, "=")
	}
	return argv
}

// StartArgv returns the argv of a first start, and whether the task is left out of it and must be typed.
// The launcher refuses a task for a profile that does not take one: see TakesTask.
func (p Profile) StartArgv(v Values) (argv []string, typeTask bool) {
	command := p.withArgs(p.Command)
	var model, thinking, task []string
	if v.Model != "" && !places(command, modelMark) {
		model = p.Model
	}
	if v.Thinking != "" && !places(command, thinkingMark) {
		thinking = p.Thinking
	}
	if v.Task != "" {
		task, v.Task, typeTask = p.passTask(slices.Concat(command, model, thinking), v.Task)
	}
	return slices.Concat(v.Expand(command), v.Expand(model), v.Expand(thinking), v.Expand(task)), typeTask
}

// passTask decides how a task travels: the template to add to command, and what {task} stands for.
func (p Profile) passTask(command []string, task string) (extra []string, value string, typed bool) {
	placed := slices.Contains(command, taskMark)
	switch {
	case !p.TakesTask():
		return nil, "", false
	case len(task) > maxTaskArg || strings.Contains(task, "\x00"):
		return nil, "", true
	case placed && readAsFlag(command, task):
		// Typing it would leave a flag such as -p without its value; a space disarms the dash.
		return nil, " " + task, false
	case placed:
		return nil, task, false
	case p.Task.How == TaskType || p.Driven():
		return nil, "", true
	}
	extra = p.Task.Args
	if extra == nil {
		extra = []string{taskMark}
	}
	if readAsFlag(slices.Concat(command, extra), task) {
		return nil, "", true
	}
	return extra, task, false
}

// readAsFlag reports whether the agent could take the task for a flag, where the template has it.
// Only a "--" just before it is proof: an earlier one may belong to a wrapper such as env or npx.
func readAsFlag(template []string, task string) bool {
	at := slices.Index(template, taskMark)
	return strings.HasPrefix(task, "-") && (at < 1 || template[at-1] != "--")
}

// ResumeArgv returns the argv that starts an ended session again: resume, else the command without the task.
func (p Profile) ResumeArgv(v Values) []string {
	v.Task = ""
	if len(p.Resume) > 0 && !p.Driven() { // a driver reopens by its protocol
		return v.Expand(p.withArgs(p.Resume))
	}
	argv, _ := p.StartArgv(v)
	return argv
}

// TakesTask reports whether a first task can be given.
func (p Profile) TakesTask() bool {
	return p.Task.How != TaskNone || slices.Contains(p.Command, taskMark) || slices.Contains(p.Args, taskMark)
}

// TakesModel reports whether a chosen model reaches the agent.
func (p Profile) TakesModel() bool { return len(p.Model) > 0 || p.Driven() || p.mentions(modelMark) }

// TakesThinking reports whether a chosen thinking level reaches the agent.
func (p Profile) TakesThinking() bool {
	return len(p.Thinking) > 0 || p.Driven() || p.mentions(thinkingMark)
}

// mentions reports whether a first start passes the placeholder on, in argv or the environment.
func (p Profile) mentions(mark string) bool {
	for _, value := range p.Env {
		if strings.Contains(value, mark) {
			return true
		}
	}
	return places(p.Command, mark) || places(p.Args, mark)
}

func places(template []string, mark string) bool {
	return slices.ContainsFunc(template, func(element string) bool { return strings.Contains(element, mark) })
}

// Installed reports whether the profile's program is found on path, or on the PATH that its env sets.
func (p Profile) Installed(path string) bool {
	if len(p.Command) == 0 {
		return false
	}
	return p.Command[0] == roostMark || LookPath(p.Command[0], cmp.Or(p.Env["PATH"], path)) != ""
}

// LookPath returns the program's file, or "". Unlike exec.LookPath it searches the PATH given,
// which is the session's and need not be this process's. Like it, it passes over relative entries.
func LookPath(program, path string) string {
	if strings.Contains(program, "/") {
		if executable(program) {
			return program
		}
		return ""
	}
	for _, dir := range filepath.SplitList(path) {
		if file := filepath.Join(dir, program); filepath.IsAbs(dir) && executable(file) {
			return file
		}
	}
	return ""
}

func executable(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}
