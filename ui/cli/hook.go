package cli

import (
	"encoding/json"
	"os"

	"github.com/spf13/cobra"

	"roost/session"
	"roost/session/host"
	"roost/session/wire"
)

func hookCommand() *cobra.Command {
	told := wire.Conversation{PID: os.Getppid()}
	cmd := &cobra.Command{
		Use: "session-hook [--new] [ID]", Hidden: true, Args: cobra.MaximumNArgs(1),
		Short: "Tell a session's host which conversation its agent is in",
		Long:  "For a profile's hook. With no ID, it reads the session_id of a JSON object on standard input.",
		// It never fails and prints nothing: agents show a hook's errors, and give its output to the model.
		Run: func(_ *cobra.Command, args []string) {
			if len(args) == 1 {
				told.ID = args[0]
			} else {
				_ = json.NewDecoder(os.Stdin).Decode(&struct {
					ID *string `json:"session_id"`
				}{&told.ID})
			}
			_ = session.TellConversation(os.Getenv(host.SocketVariable), told)
		},
	}
	cmd.Flags().BoolVar(&told.New, "new", false, "the conversation has had no turn, so there is nothing to reopen")
	return cmd
}
