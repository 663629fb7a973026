"""The portal, where a team's own customers manage their webhooks."""
