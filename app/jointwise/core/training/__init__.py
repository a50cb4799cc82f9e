"""From runs to a checked model. Serving never imports this."""
