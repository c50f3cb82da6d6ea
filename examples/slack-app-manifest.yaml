# Paste this at https://api.slack.com/apps under "Create New App", "From a manifest".
# The app only reads, and only the channels that it is invited to.
display_information:
  name: greppable
  description: Copies chosen channels into files that our AI agents can search.
features:
  bot_user:
    display_name: greppable
    always_online: false
oauth_config:
  scopes:
    bot:
      - channels:read
      - channels:history
      - users:read
      # For the private channels that the config names:
      # - groups:read
      # - groups:history
      # For `greppable forget --email` to recognise a Slack user:
      # - users:read.email
settings:
  org_deploy_enabled: false
  socket_mode_enabled: false
  token_rotation_enabled: false
