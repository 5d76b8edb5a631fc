package driver

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/coder/acp-go-sdk"

	"roost/profile"
	"roost/session/store"
)

// keepMode puts a reopened conversation back in its mode.
func (c *acpClient) keepMode(mode string) (err error) {
	setting := c.setting("mode")
	if setting != nil {
		mode = string(setting.CurrentValue)
	}
	switch first := c.resumedMode(); {
	case c.options.Conversation == "":
		c.options.Thread = store.Thread{Permissions: mode, OwnModel: c.options.Meter.ReportedModel}
	case first == "" || first == mode:
	case setting != nil:
		err = c.set(setting, first)
	default:
		_, err = c.call(acp.AgentMethodSessionSetMode, object{"sessionId": c.session, "modeId": first})
	}
	return err
}

// configured takes the settings in a message that may hold them.
func (c *acpClient) configured(message json.RawMessage) {
	if options := decode[struct{ ConfigOptions []json.RawMessage }](message).ConfigOptions; options != nil {
		c.settings = nil
		for _, option := range options { // one by one, so that one of a new kind costs no other
			c.settings = append(c.settings, decode[acp.SessionConfigOption](option))
		}
	}
	if model := c.setting("model"); model != nil {
		c.report(string(model.CurrentValue))
		for _, o := range optionsOf(model) {
			if o.Value == model.CurrentValue {
				c.report(modelID(o))
			}
		}
	}
}

func (c *acpClient) setting(category acp.SessionConfigOptionCategory) *acp.SessionConfigOptionSelect {
	for _, option := range c.settings {
		if s := option.Select; s != nil && (s.Category != nil && *s.Category == category || string(s.Id) == string(category)) {
			return s
		}
	}
	return nil
}

func (c *acpClient) set(setting *acp.SessionConfigOptionSelect, value string) error {
	result, err := c.call(acp.AgentMethodSessionSetConfigOption, acp.SetSessionConfigOptionValueId{
		SessionId: c.session, ConfigId: setting.Id, Value: acp.SessionConfigValueId(value),
	})
	c.configured(result)
	return err
}

func (c *acpClient) choose(model string) error {
	model = cmp.Or(model, c.options.Thread.OwnModel)
	switch setting := c.setting("model"); {
	case c.modelInArgv() || model == "":
		return nil
	case setting != nil:
		for _, o := range optionsOf(setting) {
			if modelID(o) == model {
				return c.set(setting, string(o.Value))
			}
		}
		return c.set(setting, model)
	case c.legacy == nil:
		return errors.New("it offers no choice of model")
	}
	_, err := c.call("session/set_model", object{"sessionId": c.session, "modelId": model})
	if err == nil {
		c.report(model)
	}
	return err
}

func (c *acpClient) models() (models []profile.Model, _ error) {
	if setting := c.setting("model"); setting != nil {
		for _, o := range optionsOf(setting) {
			models = append(models, profile.Model{ID: modelID(o), Description: cmp.Or(valueOf(o.Description), o.Name)})
		}
		return models, nil
	}
	for _, m := range valueOf(c.legacy).AvailableModels {
		models = append(models, profile.Model{ID: m.ModelID, Description: cmp.Or(m.Description, m.Name)})
	}
	return models, nil
}

func optionsOf(setting *acp.SessionConfigOptionSelect) []acp.SessionConfigSelectOption {
	options := slices.Clone(valueOf(setting.Options.Ungrouped))
	for _, group := range valueOf(setting.Options.Grouped) {
		options = append(options, group.Options...)
	}
	return options
}

// modelID returns what users call a model: its name, where its value could not be typed, as Qwen's "$runtime|…" cannot.
func modelID(o acp.SessionConfigSelectOption) string {
	if profile.CheckModel(string(o.Value)) != nil {
		return o.Name
	}
	return string(o.Value)
}
