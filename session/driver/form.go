package driver

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A query is one question of a form, as Claude and Codex both put it.
type query struct {
	ID, Question string
	IsSecret     bool
	Options      []option
}

type option struct{ Label, Description string }

// askForm puts queries one after another. then gets an answer to each, or fewer if the person skips the rest.
func (a *Agent) askForm(from origin, queries []query, answers []string, then func(answers []string)) {
	if len(answers) == len(queries) {
		then(answers)
		return
	}
	next := queries[len(answers)]
	q := &question{origin: from, text: next.Question, secret: next.IsSecret}
	q.inWords = func(answer string) { a.askForm(from, queries, append(answers, answer), then) }
	for _, o := range next.Options {
		label := strings.TrimSuffix(o.Label+": "+o.Description, ": ")
		q.choices = append(q.choices, choice{label, func() { q.inWords(o.Label) }})
	}
	q.choices = append(q.choices, choice{"Skip", func() { then(answers) }})
	a.ask(q)
}

// An elicitation is an MCP server's own question: a form, an address to visit, or a bare request for consent.
type elicitation struct {
	server, message, url string
	schema               json.RawMessage
}

// A field is one property of an elicitation's schema.
type field struct {
	Type, Title, Description string
	Enum                     []string
	OneOf, AnyOf             []struct{ Const, Title string }
	Items                    *field
}

func (f field) options() (options []option) {
	switch {
	case f.Type == "boolean":
		return []option{{Label: "true"}, {Label: "false"}}
	case f.Items != nil:
		return f.Items.options()
	}
	for _, value := range f.Enum {
		options = append(options, option{Label: value})
	}
	for _, o := range slices.Concat(f.OneOf, f.AnyOf) {
		options = append(options, option{o.Const, o.Title})
	}
	return options
}

// value returns an answer as the field's type, or else as text, for the server to refuse.
func (f field) value(answer string) json.RawMessage {
	text, _ := json.Marshal(answer)
	switch {
	case f.Type == "array":
		return slices.Concat([]byte("["), text, []byte("]"))
	case f.Type != "string" && json.Valid([]byte(answer)):
		return json.RawMessage(answer)
	}
	return text
}

func (a *Agent) elicit(from origin, e elicitation, respond func(object)) {
	schema := decode[struct {
		Properties map[string]field
		Required   []string
	}](e.schema)
	text, decline := strings.TrimSpace(e.server+": "+e.message+" "+e.url), object{"action": "decline"}
	if len(schema.Properties) == 0 {
		a.ask(&question{origin: from, text: text, choices: []choice{
			{allowOnce, func() { respond(object{"action": "accept", "content": object{}}) }}, {deny, func() { respond(decline) }},
		}})
		return
	}
	// Those that are required come first, so that the rest can be skipped.
	var queries []query
	for _, name := range slices.Concat(schema.Required, slices.Sorted(maps.Keys(schema.Properties))) {
		if f, ok := schema.Properties[name]; ok && !slices.ContainsFunc(queries, func(q query) bool { return q.ID == name }) {
			queries = append(queries, query{ID: name, Question: withReason(text, cmp.Or(f.Description, f.Title, name)), Options: f.options()})
		}
	}
	a.askForm(from, queries, nil, func(answers []string) {
		if len(answers) < max(len(schema.Required), 1) {
			respond(decline)
			return
		}
		content := object{}
		for i, answer := range answers {
			content[queries[i].ID] = schema.Properties[queries[i].ID].value(answer)
		}
		respond(object{"action": "accept", "content": content})
	})
}
