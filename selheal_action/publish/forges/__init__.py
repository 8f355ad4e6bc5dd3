"""The services that host pull requests and issues. `base.Forge` is all that the rest of selheal sees of them."""
